import assert from "node:assert/strict";
import { runScenarios, says } from "./driver.mjs";

await runScenarios({
  "an imported trace has the account of its device, and its times stay exact": {
    on: "imported.html",
    device: { viewport: { width: 420, height: 800 } },
    async run(report, page) {
      await says(page.locator(".device"), /Computing 71% 3.00 ms/);
      await says(page.locator(".device"), /Idle: synchronizing 29% 1.20 ms/);
      await says(page.locator(".kernel-groups"), /matrix product 3 × 3.00 ms.* aten::mm 3 × 3.00/);
      await says(page.locator("#steps .note"), /3 steps .* marked by ProfilerStep/);
      assert.doesNotMatch(await page.locator("#efficiency").innerText(), /own cost/);
      await says(page.locator(".finding"), /cudaStreamSynchronize in aten::item/);
      await report.assertFitsTheWindow();

      const { example } = (await report.overview()).diagnosis.findings[0];
      assert.deepEqual([example.start_ns, example.end_ns], [1_010_001, 1_610_001]);
      await report.click("Show on timeline");
      await report.assertZoomedTo(example.start_ns, 600_000);
    },
  },
});
