import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { eventually } from "../support.ts";

/** The first has no windows or toolbars of its own, and opens a page in half the time. */
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
export const PHONE = { width: 375, height: 560 };

/** Starts the browser that is installed on this machine, for one test file. Playwright downloads none. */
export async function sharedBrowser() {
  const folders = process.env.PATH.split(delimiter);
  const executablePath = folders.flatMap((folder) => NAMES.map((name) => join(folder, name))).find(existsSync);
  if (!executablePath) throw new Error(`None of ${NAMES.join(", ")} is on PATH. Install Chromium.`);
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  const oneRenderer = ["--renderer-process-limit=1", "--disable-site-isolation-trials"];
  const browser = await chromium.launch({ executablePath, args: [...args, ...oneRenderer] });
  afterAll(() => browser.close());
  // The browser's zone is none of the configurations', so a time shown in it fails a test.
  const context = await browser.newContext({ locale: "en-US", timezoneId: "America/Denver" });
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  context.setDefaultTimeout(120_000);
  // This page keeps the renderer alive, so that no test has to start one.
  await context.newPage();

  /** Fails the test if the page throws, breaks its own policy or asks another host for anything. */
  return async function open(url, { viewport = { width: 1280, height: 800 }, before = (_) => {} } = {}) {
    const page = await context.newPage();
    await page.setViewportSize(viewport);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
    page.on(
      "request",
      (request) => /^(data:|http:\/\/(127\.0\.0\.1|localhost):)/.test(request.url()) || faults.push(request.url()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await before(page);
    await page.goto(url);
    return page;
  };
}

export function shows(locator, texts) {
  const expected = texts.map((text) => (text instanceof RegExp ? expect.stringMatching(text) : text));
  return eventually(async () => expect((await locator.allTextContents()).map((text) => text.trim())).toEqual(expected));
}

export const cells = (page, title) => page.locator(`td[data-title="${title}"]`);
export const titles = (page) => page.locator("td .title");
export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();
export const settled = (page) => page.locator("main:not([data-outdated])").waitFor();

/** Holds back the answers to searches until `release` is called. */
export async function holdSearches(page) {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route("**/search?*", (route) => released.then(() => route.fallback()));
  return release;
}

/** Lets no request of the page reach the server until `reconnect` is called. */
export async function disconnect(page) {
  await page.route(/\/indexes/, (route) => route.abort());
  return () => page.unroute(/\/indexes/);
}

/** The elements that stick out of the window, or are wider than the cell or label that holds them. */
export function overflowing(page) {
  return page.evaluate(() =>
    [...document.querySelectorAll("html, table, td, th, fieldset, label, .chip, .bar, dialog")]
      .filter((each) => each.checkVisibility())
      .filter((each) => each.scrollWidth > each.clientWidth + 1 || each.getBoundingClientRect().right > innerWidth)
      .map((each) => `${each.tagName} ${each.textContent.slice(0, 40)}`),
  );
}

/** Whether the whole element is in the window, with nothing over it. */
export function inView(locator) {
  return locator.evaluate((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint((left + right) / 2, y)));
  });
}
