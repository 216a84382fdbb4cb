// Comforts only: every page works without this. All markup comes from the server.

/** Rows at which a search stops going on by itself. */
const ENOUGH_ROWS = 50;
const RETRY_MS = 2000;

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * One part of another page, or null if that cannot be had now.
 * @param {string} url
 * @param {string} selector
 * @returns {Promise<Element | null>}
 */
async function fetchPart(url, selector) {
  let part = null;
  try {
    const response = await fetch(url);
    // The sign-in has run out.
    if (response.redirected) location.reload();
    part = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(selector);
  } catch {
    // The notice below says so.
  }
  document.querySelector("#offline")?.toggleAttribute("hidden", part !== null);
  return part;
}

/**
 * Whether replacing it would take the keyboard's focus, selected text or a link from under the user.
 * @param {Element} region
 */
function inUse(region) {
  const selection = getSelection();
  const selected = selection?.type === "Range" && region.contains(selection.anchorNode);
  return selected || region.querySelector(":focus-visible, a:hover, .shares:hover") !== null;
}

/** @param {Element} region */
async function keepLive(region) {
  const wanted = () => !document.hidden && document.querySelector("#live:checked") && !inUse(region);
  for (;;) {
    await sleep(Number(region.getAttribute("data-live")));
    const fresh = wanted() && (await fetchPart(location.href, "[data-live]"));
    if (!fresh || !wanted()) continue;
    for (const { id } of region.querySelectorAll("details[id][open]")) {
      fresh.querySelector(`#${id}`)?.setAttribute("open", "");
    }
    region.replaceChildren(...fresh.children);
  }
}

/**
 * Follows a search that ran out of time, adding what each further page finds.
 * @param {Element} listing
 */
async function goOn(listing) {
  const rows = listing.querySelector("tbody");
  const next = () => listing.querySelector("a[rel=next]")?.getAttribute("href");
  for (let url = next(); rows && url && rows.children.length < ENOUGH_ROWS; url = next()) {
    listing.querySelector("[data-searching]")?.removeAttribute("hidden");
    const page = document.hidden ? null : await fetchPart(url, ".listing");
    if (!page) {
      await sleep(RETRY_MS);
      continue;
    }
    // A walk may meet an account twice.
    const known = new Set([...rows.children].map((row) => row.getAttribute("data-key")));
    const found = [...page.querySelectorAll("tbody tr")];
    rows.append(...found.filter((row) => !known.has(row.getAttribute("data-key"))));
    for (const selector of [".empty", ".progress"]) {
      listing.querySelector(selector)?.replaceChildren(...(page.querySelector(selector)?.children ?? []));
    }
    listing.dispatchEvent(new Event("change"));
  }
}

/**
 * @param {Element} listing
 * @param {HTMLInputElement} all
 */
function offerSelectAll(listing, all) {
  /** @param {EventTarget | null} changed */
  const update = (changed) => {
    const boxes = [...listing.querySelectorAll("input")].filter((box) => box.name === "pick");
    if (changed === all) for (const box of boxes) box.checked = all.checked;
    const ticked = boxes.filter((box) => box.checked).length;
    all.checked = ticked > 0 && ticked === boxes.length;
    all.indeterminate = ticked > 0 && !all.checked;
    const button = listing.querySelector("#kick-selected");
    button?.toggleAttribute("disabled", ticked === 0);
    button?.replaceChildren(ticked ? `Kick ${ticked} selected…` : "Kick selected…");
  };
  listing.addEventListener("change", (event) => update(event.target));
  // Going back restores the ticks.
  addEventListener("pageshow", () => update(null));
}

for (const part of document.querySelectorAll("[data-needs-script]")) part.removeAttribute("hidden");
document.querySelectorAll("[data-live]").forEach(keepLive);

for (const listing of document.querySelectorAll(".listing")) {
  const all = listing.querySelector("#pick-all");
  if (all instanceof HTMLInputElement) offerSelectAll(listing, all);
  goOn(listing);
}
