import assert from "node:assert/strict";
import { rowY, runScenarios, says } from "./driver.mjs";

await runScenarios({
  "names stay text": {
    on: "names.html",
    device: { viewport: { width: 400, height: 800 } },
    async run(report, page) {
      const shown = await report.rows.locator(".name").allTextContents();
      const expected = [
        "</script><script>alert(1)</script>",
        `<img src=x onerror="alert('2')">`,
        "<!-- @BOXES@ &amp; $&",
        "one\\ntwo\\u001b[31m",
        "abc\\u202edef",
        "計算 حساب 🙂",
        "(empty name)",
      ];
      for (const name of expected) assert.ok(shown.includes(name), name);
      const heights = await report.rows.evaluateAll((rows) => rows.map((it) => it.clientHeight));
      assert.ok(Math.max(...heights) <= Math.min(...heights) + 1);
      await says(page.locator(".lane.thread"), /^<b>bold<\/b>/);

      for (const row of await report.rows.all()) {
        await row.getByRole("button").click();
        await page.mouse.move(...(await report.at(report.lanes, 0.5, rowY(0))));
        await page.getByRole("tooltip").waitFor();
        await report.assertFitsTheWindow();
      }
      assert.equal(await page.locator("img, b, main script").count(), 0);
    },
  },

  "an empty trace": {
    on: "empty.html",
    async run(report, page) {
      await says(page.locator("#findings"), /Nothing to diagnose/);
      await says(page.locator("#timeline"), /no ranges, marks or samples/);
      await report.press(..."wsad0fnpc12/".split(""));
    },
  },

  "one event": {
    on: "one.html",
    async run(report, page) {
      await page.locator("#lanes").focus();
      await report.press("ArrowRight", "f", "ArrowDown", "n");
      await says(report.selection, /^alone Time .* No later one/);
    },
  },

  "unfinished ranges": {
    on: "unfinished.html",
    async run(report, page) {
      await says(page.locator("header"), /Unfinished 1 .*signal 9/);
      await says(report.rows, /^stuck 1 unfinished/);
      await report.rows.click();
      await page.mouse.click(...(await report.at(report.lanes, 0.5, rowY(0))));
      await says(report.selection, /^stuck Duration .*, unfinished/);
    },
  },

  "a damaged trace": {
    on: "damaged.html",
    async run(report, page) {
      await says(page.locator(".notices li").first(), /^Damaged /);
      await says(report.rows, /^early /);
      assert.equal(await page.locator(".verdict.healthy").count(), 0);
    },
  },

  "a million names": {
    on: "million.html",
    async run(report, page) {
      await says(page.locator("#ranges .note"), /of 1,000,00\d names/);
      await says(report.fidelity, /aggregates.* furrow view has full detail/);
      const first = await report.rows.allInnerTexts();
      assert.equal(first.length, 20);
      await report.click("Next page");
      await says(page.locator("#ranges [role=status]"), /^21–40 of /);
      assert.ok(!first.includes(await report.rows.first().innerText()));
      await report.rows.first().click();
      await says(report.selection, /name \d+ /);
    },
  },

  "a thousand threads": {
    on: "threads.html",
    async run(report, page) {
      const lanes = page.locator(".lane.thread");
      await says(page.locator("header"), /Threads 1,001/);
      assert.ok((await lanes.count()) < 40);
      await report.rows.filter({ hasText: "finale" }).click();
      await says(page.locator(".lane.pointed-at[aria-expanded=true]"), /^last/);
      await page.mouse.move(...(await report.at(report.lanes, 0.5, 200)));
      await page.mouse.wheel(0, -1e6);
      await page.locator(".lane.heading").waitFor();
    },
  },
});
