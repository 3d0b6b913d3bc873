import assert from "node:assert/strict";
import { eventually, rowY, runScenarios, says } from "./driver.mjs";

const on = "steps.html";

/** @param {number} actual @param {number} expected */
const near = (actual, expected) => assert.ok(Math.abs(actual / expected - 1) < 0.05, `${actual}`);

await runScenarios({
  "the mouse zooms and pans, and a plain wheel scrolls the page": {
    on,
    async run(report, page) {
      const whole = await report.view();
      await says(report.fidelity, /^Full detail$/);
      await page.mouse.move(...(await report.at(report.lanes, 0.25, rowY(0))));
      await page.keyboard.down("Control");
      await page.mouse.wheel(0, -100);
      await page.keyboard.up("Control");
      await eventually(async () => assert.ok((await report.view()).length < whole.length));
      const zoomed = await report.view();
      near(zoomed.from + zoomed.length / 4, whole.length / 4);

      await report.drag(report.lanes, 0.6, 0.4, rowY(0));
      near((await report.view()).from - zoomed.from, zoomed.length / 5);

      await report.click("Whole run");
      await report.drag(report.lanes, 0.5, 0.75, 10);
      near((await report.view()).from, whole.length / 2);
      near((await report.view()).length, whole.length / 4);

      const minimap = page.locator(".minimap canvas");
      await report.drag(minimap, 0.1, 0.3, 10);
      near((await report.view()).length, whole.length / 5);
      await report.drag(minimap, 0.2, 0.7, 10);
      const moved = await report.view();
      near(moved.from, whole.length * 0.6);

      await page.mouse.move(...(await report.at(report.lanes, 0.5, rowY(0))));
      const top = await page.evaluate(() => scrollY);
      await page.mouse.wheel(0, 100);
      await page.waitForFunction((before) => scrollY > before, top);
      assert.deepEqual(await report.view(), moved);
    },
  },

  "a range has a tooltip, details and other occurrences": {
    on,
    async run(report, page) {
      const { names } = await report.overview();
      const slowest = names.find(({ text }) => text === "compute")?.stats;
      assert.ok(slowest?.longest);
      const middle = (slowest.longest.start_ns + slowest.max_ns / 2) / (await report.view()).to;
      const place = await report.at(report.lanes, middle, rowY(1));
      await page.mouse.move(...place);
      await says(page.getByRole("tooltip"), /^compute Duration [\d.]+ ms .* solver \(\d+\)/);
      await page.mouse.dblclick(...place);
      await says(report.selection, /^compute Duration/);
      await report.assertZoomedTo(slowest.longest.start_ns, slowest.max_ns);

      const start = async () => /Start (\S+)/.exec(await report.selection.innerText())?.[1];
      const details = await report.selection.locator("dl").innerText();
      const first = await start();
      await report.click("Next");
      assert.notEqual(await report.selection.locator("dl").innerText(), details);
      await says(report.selection, /^compute /);
      await report.click("Previous");
      assert.equal(await report.selection.locator("dl").innerText(), details);
      assert.equal(await start(), first);
    },
  },

  "the keyboard does it all": {
    on,
    async run(report, page) {
      const whole = await report.view();
      await report.press("w", "w");
      const zoomed = await report.view();
      near(zoomed.length, whole.length / 4);
      await report.press("d");
      near((await report.view()).from - zoomed.from, zoomed.length / 4);
      await report.press("a", "s");
      near((await report.view()).length, whole.length / 2);
      await report.press("0");
      assert.deepEqual(await report.view(), whole);

      await report.press("/", ..."setup".split(""));
      assert.deepEqual(await report.view(), whole, "typing does not zoom");
      await report.rows.getByRole("button").focus();
      await report.press("Enter", "n");
      await says(report.selection, /No later one/);
      await report.press("p", "ArrowLeft");
      await says(report.selection, /^setup Duration/);
      await report.press("ArrowRight");
      await says(report.selection, /^step Duration/);
      await report.press("f", "ArrowDown");
      await says(report.selection, /^compute Duration/);
      await report.press("ArrowRight");
      await says(report.selection, /^write Duration/);

      const folded = page.locator(".lane.thread[aria-expanded=false]");
      await report.press("x");
      await says(folded, /^solver/);
      await report.press("c", "c");
      assert.equal(await folded.count(), 3);
      await report.press("Escape");
      await says(page.locator("#ranges :focus"), /^setup$/);

      await report.press("?");
      await says(page.getByRole("dialog"), /Zoom in/);
      await report.press("Escape");
      await page.getByRole("dialog").waitFor({ state: "hidden" });
    },
  },

  "threads and processes fold, and the theme follows the system until it is switched": {
    on,
    device: { colorScheme: "dark" },
    async run(report, page) {
      const height = async () => (await report.lanes.boundingBox())?.height ?? 0;
      const unfolded = await height();
      await page.locator(".lane.thread").first().click();
      assert.equal(unfolded - (await height()), 3 * 18);
      assert.equal(await page.locator(".lane.heading").count(), 2);
      await page.locator(".lane.heading").first().click();
      await says(page.locator(".lane.thread"), /^child/);

      assert.ok((await report.pixel(0.5, 1))[0] < 50);
      await report.click("Switch theme");
      assert.ok((await report.pixel(0.5, 1))[0] > 200);
      await report.press("t");
      assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
    },
  },

  "a phone's screen is filled sharply, and a pinch zooms": {
    on,
    device: { viewport: { width: 400, height: 800 }, deviceScaleFactor: 2, hasTouch: true },
    async run(report, page) {
      await report.assertFitsTheWindow();
      const box = await report.lanes.boundingBox();
      near(Number(await report.lanes.getAttribute("width")), 2 * (box?.width ?? 0));

      const whole = await report.view();
      const [x, y] = await report.at(report.lanes, 0.5, rowY(0));
      const input = await page.context().newCDPSession(page);
      for (const apart of [20, 40, 60]) {
        await input.send("Input.dispatchTouchEvent", {
          type: apart === 20 ? "touchStart" : "touchMove",
          touchPoints: [-apart, apart].map((offset, id) => ({ x: x + offset, y, id })),
        });
      }
      await eventually(async () => near((await report.view()).length, whole.length / 3));
    },
  },
});
