const container = document.body.appendChild(document.createElement("div"));

/** Leaves the milliseconds since the page was opened, for the tests and the benchmark. */
function noteReady(): void {
  document.body.dataset.ready = performance.now().toFixed(0);
}

// The data is parsed as the modules load, so a file that was altered fails here.
import("./app")
  .then(({ start }) => {
    start(container);
    requestAnimationFrame(() => setTimeout(noteReady));
  })
  .catch((error: unknown) => {
    container.className = "empty";
    container.textContent = `This report cannot be shown (${String(error)}). Make it again with furrow report.`;
    throw error;
  });
