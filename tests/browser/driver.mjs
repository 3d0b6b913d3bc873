// Runs scenarios on the pages that test_page.py has made in the working folder.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { launch } from "./chromium.mjs";

/** @import { BrowserContextOptions, Locator, Page } from "playwright-core" */

const PATIENCE_MS = 20_000;

/**
 * Repeats a check until it holds, since the page draws a moment after it is told to.
 * @param {() => unknown} check
 */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ;) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(10);
    }
  }
}

/** @param {Locator} element @param {RegExp} pattern */
export const says = (element, pattern) =>
  eventually(async () => assert.match((await element.innerText()).replace(/\s+/g, " "), pattern));

export class Report {
  /** Anything left here at the end fails the scenario. @type {string[]} */
  complaints = [];

  /** @param {Page} page @param {string} url */
  constructor(page, url) {
    this.page = page;
    this.lanes = page.locator("#lanes canvas");
    this.selection = page.locator("#timeline .selection");
    this.fidelity = page.locator(".fidelity");
    this.rows = page.locator("#ranges tbody tr");
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.complaints.push(String(error)));
    page.on("dialog", (dialog) => this.complaints.push(`dialog: ${dialog.message()}`));
    page.on("console", (message) => {
      if (message.type() === "error") this.complaints.push(message.text());
    });
    page.on("request", (request) => {
      const expected = request.url() === url || request.url().startsWith(`${url}boxes?`);
      if (!expected) this.complaints.push(`request: ${request.url()}`);
    });
  }

  async overview() {
    /** @type {unknown} */
    const data = JSON.parse((await this.page.locator("#overview").textContent()) ?? "");
    return /** @type {import("../../src/output/report/page/src/data.ts").Overview} */ (data);
  }

  /** @param {string} name */
  click(name, within = "body") {
    return this.page.locator(within).getByRole("button", { name, exact: true }).first().click();
  }

  /** @param {string[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Until what the last step changed is drawn, and its effects have run. */
  async settle() {
    await this.page.evaluate(async () => {
      for (let frame = 0; frame < 3; ++frame) await new Promise(requestAnimationFrame);
    });
  }

  /** The stretch of time in view. */
  view() {
    return this.page.locator(".corner").evaluate(async ({ dataset }) => {
      await new Promise(requestAnimationFrame);
      const [from, to] = [Number(dataset.from), Number(dataset.to)];
      return { from, to, length: to - from };
    });
  }

  /** @param {number} start @param {number} length */
  async assertZoomedTo(start, length) {
    const view = await this.view();
    assert.ok(view.from <= start + 1 && start + length <= view.to + 1, "it is in view");
    assert.ok(view.length <= 2 * length, "it fills the view");
  }

  /** Where a fraction of an element's width is on the screen, `down` pixels from its top.
   * @param {Locator} element @param {number} across @param {number} down
   * @returns {Promise<[number, number]>} */
  async at(element, across, down) {
    await element.scrollIntoViewIfNeeded();
    await this.settle(); // The page hears of a scroll only at its next frame, and hides the tooltip.
    const box = await element.boundingBox();
    assert.ok(box);
    return [box.x + across * box.width, box.y + down];
  }

  /** @param {Locator} element @param {number} from @param {number} to @param {number} down */
  async drag(element, from, to, down) {
    await this.page.mouse.move(...(await this.at(element, from, down)));
    await this.page.mouse.down();
    await this.page.mouse.move(...(await this.at(element, to, down)), { steps: 2 });
    await this.page.mouse.up();
  }

  /** The timeline's red, green, blue and alpha. @param {number} across @param {number} down */
  pixel(across, down) {
    return this.lanes.evaluate(
      (/** @type {HTMLCanvasElement} */ canvas, [x, y]) => {
        const pen = canvas.getContext("2d");
        return [...(pen?.getImageData(x * canvas.width, y * devicePixelRatio, 1, 1).data ?? [])];
      },
      [across, down],
    );
  }

  async assertFitsTheWindow() {
    const spare = await this.page.locator("html").evaluate((it) => it.clientWidth - it.scrollWidth);
    assert.equal(spare, 0);
  }
}

/** The middle of a row of the first thread, from the top of the timeline. @param {number} row */
export const rowY = (row) => 58 + 18 * row;

/**
 * @typedef {object} Scenario
 * @property {string} on A file, or an address.
 * @property {BrowserContextOptions} [device]
 * @property {(report: Report, page: Page) => Promise<void>} run
 */

/** @param {Record<string, Scenario>} scenarios */
export async function runScenarios(scenarios) {
  const browser = await launch();
  for (const [name, { on, device, run }] of Object.entries(scenarios)) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...device });
    const url = on.startsWith("http:") ? on : pathToFileURL(on).href;
    const report = new Report(page, url);
    try {
      await page.goto(url);
      await page.locator("body[data-ready]").waitFor();
      await run(report, page);
      assert.deepEqual(report.complaints, []);
    } catch (error) {
      console.error(`FAILED: ${name}\n`, error, report.complaints);
      process.exitCode = 1;
    }
    await page.close();
  }
  await browser.close();
}
