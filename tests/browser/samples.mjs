import assert from "node:assert/strict";
import { eventually, rowY, runScenarios, says } from "./driver.mjs";

/** The middle of a row of a flame graph. @param {number} depth */
const frameY = (depth) => 10 + 20 * depth;

await runScenarios({
  "the flame graph zooms, and shows each kind of time of each rank": {
    on: "plain.html",
    async run(report, page) {
      await report.settle();
      const [flame, summary] = [page.locator("#stacks canvas"), page.locator("#stacks .selection")];
      await says(summary, /^All threads Total 1.44 s/);
      await page.mouse.click(...(await report.at(flame, 0.1, frameY(2))));
      await says(summary, /^solve Total 900 ms Share 6\d% Self 200 ms Module app/);
      await page.mouse.move(...(await report.at(flame, 0.7, frameY(3))));
      await says(page.getByRole("tooltip"), /^dot Total 700 ms/);
      await report.press("ArrowRight");
      await says(summary, /^MPI_Barrier .* Spinning 300 ms/);

      await page.getByLabel("Threads", { exact: true }).selectOption({ label: "rank 1" });
      await report.settle();
      await page.locator("#stacks").getByRole("button", { name: "Blocked" }).click();
      await report.settle();
      await flame.focus();
      for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown"]) {
        await report.press(key);
        await report.settle();
      }
      await says(summary, /^\[file\] State Blocked on a file Total 200 ms Share 100%/);
      await page.getByLabel("Threads", { exact: true }).selectOption({ label: "Idle threads" });
      await says(summary, /^Idle threads Total 3.00 s/);
    },
  },

  "a search marks frames and finds rows, and a row leads to the graph and the timeline": {
    on: "plain.html",
    async run(report, page) {
      await report.settle();
      const rows = page.locator("#functions tbody tr");
      await says(rows.first(), /^dot app.c app 700 ms 49% 700 ms 49%/);
      await page.locator("#stacks canvas").focus();
      await report.press("/");
      await report.settle();
      await page.keyboard.type("SOLVE");
      await says(page.locator("#stacks [role=status]"), /^Marked: 900 ms/);
      await says(rows, /^solve /);

      await page.getByLabel("Search functions").fill("load");
      await report.settle();
      await rows.click();
      await says(page.locator("#stacks .selection"), /^load Total 560 ms/);
      for (const key of ["Enter", "n"]) {
        await report.press(key);
        await report.settle();
      }
      await says(report.selection, /^file @ load State Blocked on a file Duration 20.0 ms/);
    },
  },

  "names stay text": {
    on: "plain.html",
    async run(report, page) {
      await report.settle();
      await page.getByLabel("Search functions").fill("onerror");
      await report.settle();
      await page.locator("#functions tbody tr").click();
      await says(page.locator("#stacks .selection"), /^<\/script><img src=x .*>;\\n Total 80/);
      await page.mouse.click(...(await report.at(report.lanes, 0.096, rowY(0))));
      await says(page.locator("#timeline .stack"), /<img src=x/);
      assert.equal(await page.locator("img").count(), 0);
    },
  },

  "a thread with no events has its states, and idle ones are put away": {
    on: "plain.html",
    async run(report, page) {
      await report.settle();
      await page.mouse.move(...(await report.at(report.lanes, 0.07, rowY(0))));
      await says(page.getByRole("tooltip"), /Blocked on a file .* read libc.so.6 load app main/);
      assert.notDeepEqual(await report.pixel(0.07, rowY(0)), await report.pixel(0.085, rowY(0)));
      const lanes = page.locator(".lane.thread");
      assert.equal(await lanes.count(), 2);
      await report.click("Show 3 idle threads");
      await eventually(async () => assert.equal(await lanes.count(), 5));
    },
  },

  "states lie under a thread's ranges, also when it is folded": {
    on: "annotated.html",
    async run(report, page) {
      await report.settle();
      await page.mouse.click(...(await report.at(report.lanes, 0.03, rowY(0))));
      await says(report.selection, /^solving /);
      await report.press("ArrowDown");
      await says(report.selection, /^dot State Running .* dot app solve app main app/);
      await report.click("Fold all");
      await report.settle();
      await page.mouse.click(...(await report.at(report.lanes, 0.07, rowY(1) - 6)));
      await says(report.selection, /^file @ load /);
    },
  },

  "too much of everything": {
    on: "huge.html",
    device: { viewport: { width: 420, height: 800 } },
    async run(report, page) {
      await report.settle();
      await says(page.locator("#functions .note"), /of 1\d,\d+ functions/);
      await page.getByLabel("Search functions").fill("deepest");
      await report.settle();
      await page.locator("#functions tbody tr").click();
      await says(page.locator("#stacks .selection"), /^deepest /);
      await report.press("ArrowUp");
      await says(page.locator("#stacks .selection"), /^\[deeper calls\] /);
      await report.assertFitsTheWindow();
    },
  },
});
