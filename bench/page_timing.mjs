// Prints the milliseconds from opening a report to its first full drawing: the median of 5 tries.
// Usage: node page_timing.mjs REPORT.html

import { pathToFileURL } from "node:url";
import { launch } from "../tests/browser/chromium.mjs";

const TRIES = 5;

if (process.argv.length !== 3) {
  console.error("usage: node page_timing.mjs REPORT.html");
  process.exit(2);
}

const browser = await launch();
const times = [];
try {
  while (times.length < TRIES) {
    const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
    await page.goto(pathToFileURL(process.argv[2]).href);
    times.push(Number(await page.locator("body[data-ready]").getAttribute("data-ready")));
    await page.close();
  }
} finally {
  await browser.close();
}
console.log(times.sort((a, b) => a - b)[Math.floor(TRIES / 2)]);
