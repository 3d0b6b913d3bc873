// Usage: node view.mjs ADDRESS PID, of a `furrow view` that this ends.

import assert from "node:assert/strict";
import { eventually, runScenarios, says } from "./driver.mjs";

const [address, server] = process.argv.slice(2);

await runScenarios({
  "detail comes from the server, for as long as it runs": {
    on: address,
    async run(report, page) {
      await says(report.fidelity, /aggregates.* Zoom in/);
      await page.locator("#lanes[aria-busy=false]").waitFor();

      /** @type {(() => Promise<void>)[]} */
      const held = [];
      await page.route("**/boxes?*", (route) => void held.push(() => route.continue()));
      await report.press("w", "w", "d", "w");
      await eventually(() => assert.ok(held.length > 0));
      await report.view();
      assert.equal(held.length, 1, "one request at a time");
      await says(report.fidelity, /aggregates/);
      await held[0]();
      await eventually(() => assert.equal(held.length, 2));
      await held[1]();
      await page.unroute("**/boxes?*");

      await report.rows.filter({ hasText: "needle" }).click();
      await report.press("w", "w");
      await says(report.fidelity, /^Full detail$/);
      await page.locator("#lanes[aria-busy=false]").waitFor();
      await report.press("ArrowRight");
      await says(report.selection, /^needle Duration/);
      await report.press("ArrowRight");
      await says(report.selection, /^hay Duration/);
      const hay = await report.selection.locator("dl").innerText();
      await report.press("n");
      await eventually(async () => {
        assert.notEqual(await report.selection.locator("dl").innerText(), hay);
      });
      await says(report.selection, /^hay Duration/);
      await page.locator("#lanes[aria-busy=false]").waitFor();

      assert.equal(report.complaints.length, 0);
      process.kill(Number(server), "SIGKILL");
      await eventually(async () => {
        await report.press("s", "w");
        assert.match(await report.fidelity.innerText(), /furrow view: it has stopped/);
      });
      await report.press("0");
      await says(page.locator(".corner"), /\d m?s in view/);
      await page.locator("#lanes[aria-busy=false]").waitFor();
      report.complaints = report.complaints.filter((text) => !text.includes("ERR_CONNECTION"));
    },
  },
});
