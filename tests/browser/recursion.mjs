import assert from "node:assert/strict";
import { runScenarios, says } from "./driver.mjs";

await runScenarios({
  "no row or frame takes longer than its threads ran": {
    on: "recursion.html",
    async run(report, page) {
      const { run, names, flame } = await report.overview();
      const [job, solve] = ["job", "solve"].map((name) => names.find(({ text }) => text === name));
      assert.ok(job?.stats && solve?.stats);
      const runNs = run.to_ns - run.from_ns;
      assert.equal(job.stats.total_ns, job.stats.max_ns);
      assert.ok(solve.stats.total_ns >= 60e6 && solve.stats.total_ns <= runNs);
      for (const [, , , total] of flame) assert.ok(total <= runNs);

      await page.getByLabel("Search names").fill("solve");
      await says(report.rows.last(), /^solve .*% 20 /);
      await says(report.rows.last().getByTitle("Summed over 2 threads").last(), /^20$/);
      const shown = /([\d.]+)%/.exec(await report.rows.last().innerText());
      assert.ok(Math.abs(Number(shown?.[1]) - (100 * solve.stats.total_ns) / 2 / runNs) <= 0.5);
    },
  },
});
