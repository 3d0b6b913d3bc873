import assert from "node:assert/strict";
import { eventually, rowY, runScenarios, says } from "./driver.mjs";

await runScenarios({
  "the table sorts and searches, and a row goes to the timeline": {
    on: "steps.html",
    async run(report) {
      const names = () => report.rows.locator(".name").allInnerTexts();
      const byName = ["assist", "compute", "job", "setup", "step", "write"];
      await report.click("Name", "#ranges");
      assert.deepEqual(await names(), byName);
      await report.click("Name", "#ranges");
      assert.deepEqual(await names(), byName.reverse());
      await report.click("Count", "#ranges");
      await says(report.rows.first(), / 41 /);

      const search = report.page.getByLabel("Search names");
      await search.fill("nothing like it");
      await says(report.page.locator("#ranges [role=status]"), /No name matches/);
      await search.fill("COMP");
      assert.deepEqual(await names(), ["compute"]);
      const histogram = report.rows.getByRole("img");
      await report.page.mouse.move(...(await report.at(histogram, 0.99, 5)));
      await says(report.page.getByRole("tooltip"), /^\d+ ranges? from .* ms$/);

      await report.rows.click();
      const stats = (await report.overview()).names.find(({ text }) => text === "compute")?.stats;
      assert.ok(stats?.longest);
      await report.assertZoomedTo(stats.longest.start_ns, stats.max_ns);
      await says(report.selection, /^Showing compute/);
      const opacity = async (/** @type {number} */ row) => (await report.pixel(0.7, rowY(row)))[3];
      assert.equal(await opacity(1), 255);
      assert.ok((await opacity(0)) < 128, "other names are dimmed");
      await report.click("Clear");
      assert.equal(await opacity(0), 255);
    },
  },

  "the flame graph zooms, and leads to the timeline": {
    on: "steps.html",
    async run(report, page) {
      const flame = page.locator("#flame canvas");
      const summary = page.locator("#flame .selection");
      await page.mouse.click(...(await report.at(flame, 0.01, 50)));
      await says(summary, /^compute .* Count 41/);
      await says(report.selection, /^Showing compute/);
      await page.mouse.move(...(await report.at(flame, 0.99, 50)));
      await says(page.getByRole("tooltip"), /^compute /);

      await report.press("ArrowRight");
      await says(summary, /^write .* Count 40/);
      await report.press("ArrowUp", "Enter");
      await says(report.selection, /^Showing step/);
      await page.locator("#lanes:focus").waitFor();

      await report.click("Reset zoom", "#flame");
      await says(summary, /^All threads/);
    },
  },

  "a step and an outlier go to the timeline": {
    on: "steps.html",
    async run(report, page) {
      const { step } = (await report.overview()).diagnosis;
      assert.ok(step);
      const [slowest] = step.outliers;
      await page.locator("#steps .legend button").first().click();
      await says(report.selection, new RegExp(`^Showing Step ${slowest.index} `));
      await report.assertZoomedTo(slowest.start_ns, slowest.duration_ns);

      const place = await report.at(page.locator("#steps canvas"), 0.01, 50);
      await page.mouse.move(...place);
      await says(page.getByRole("tooltip"), /^Step 1 Duration/);
      await page.mouse.click(...place);
      await says(report.selection, /^Showing Step 1 /);
      await report.press("Escape", "ArrowRight");
      await report.assertZoomedTo(step.series[1].start_ns, step.series[1].mean_ns);
    },
  },

  "the grids of ranks answer the pointer and the keys": {
    on: "job.html",
    async run(report, page) {
      await says(page.locator("#ranks .note"), /^3 ranks, which sent 120 B in 15 messages$/);
      await page.locator("#matrix canvas").focus();
      await report.press("ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight");
      await says(
        page.locator("#matrix [role=status]"),
        /^From rank 1 to rank 2 Count 5 Total 40 B/,
      );

      const shares = (await report.overview()).traffic?.in_mpi ?? [];
      const quiet = (/** @type {number} */ rank) =>
        shares.slice(240 * rank, 240 * (rank + 1)).filter((share) => share === 0).length;
      assert.ok(quiet(1) > quiet(0) && quiet(1) > quiet(2), "the slow rank is the pale one");
      await page.mouse.click(...(await report.at(page.locator("#heat-map canvas"), 0.6, 70)));
      await says(report.selection, /^Showing rank 1/);
      await says(page.locator(".lane.heading").nth(1), /^rank 1: neighbours/);
    },
  },

  "a rank is at work between its calls": {
    on: "job.html",
    async run(report, page) {
      const { run } = await report.overview();
      const strip = page.locator(".minimap canvas");
      await strip.scrollIntoViewIfNeeded();
      await eventually(async () => {
        const inked = await strip.evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
          const line = canvas.getContext("2d")?.getImageData(0, canvas.height - 3, canvas.width, 1);
          const alphas = line?.data.filter((_, at) => at % 4 === 3) ?? [];
          return alphas.filter((alpha) => alpha > 0).length / canvas.width;
        });
        const slowRankSleepsNs = 200e6;
        assert.ok(inked * (run.to_ns - run.from_ns) > slowRankSleepsNs / 2);
      });
    },
  },

  "findings come first, and they and regions go to the timeline": {
    on: "imbalance.html",
    async run(report, page) {
      const { findings, regions, efficiency } = (await report.overview()).diagnosis;
      const [{ title, advice, evidence, example }] = findings;
      const shown = await page.locator("main section").first().innerText();
      for (const text of [title, advice, ...evidence]) assert.ok(shown.includes(text), text);
      const balance = Math.round(100 * efficiency.load_balance);
      await says(page.locator("#efficiency"), new RegExp(`Load balance ${balance}%`));

      await report.click("Show on timeline", "#findings");
      await report.assertZoomedTo(example.start_ns, example.end_ns - example.start_ns);
      await says(page.locator(".lane.pointed-at"), new RegExp(`${example.tid}$`));

      await report.press("0");
      const whole = await report.view();
      await page.locator("#regions tbody tr").first().click();
      assert.equal(await report.selection.locator(".name").getAttribute("title"), regions[0].name);
      await eventually(async () => assert.ok((await report.view()).length < whole.length / 2));
    },
  },
});
