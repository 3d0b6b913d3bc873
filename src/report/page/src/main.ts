const container = document.body.appendChild(document.createElement("div"));

// The data is parsed as the modules load, so a file that was altered fails here.
import("./app")
  .then(({ start }) => {
    start(container);
    requestAnimationFrame(() => setTimeout(() => (document.body.dataset.ready = "true")));
  })
  .catch((error: unknown) => {
    container.className = "empty";
    container.textContent = `This report cannot be shown (${String(error)}). Make it again with furrow report.`;
    throw error;
  });
