// Space pages through the evidence, as on any long page. Left to the browser, it would choose the
// answer or press the button that has the focus.
function pageWithSpace(trace) {
  const directions = { " ": 1, PageDown: 1, PageUp: -1 };
  addEventListener("keydown", (event) => {
    if (!directions[event.key] || typing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const pane = event.target.closest(".pane")?.querySelector(".pane-body") ?? trace;
    pane.scrollBy(0, (event.shiftKey ? -1 : directions[event.key]) * 0.85 * pane.clientHeight);
  });
  // Firefox acts on the key's release.
  addEventListener("keyup", (event) => event.key === " " && !typing(event) && event.preventDefault());
}

// A browser restores the page's place after a reload or a refused save, but not that of a pane.
function keepPlaces(panes, item) {
  const places = JSON.parse(sessionStorage.getItem(`${item} places`) ?? "[]");
  panes.forEach((pane, each) => pane.scrollTo(0, places[each] ?? 0));
  addEventListener("pagehide", () =>
    sessionStorage.setItem(`${item} places`, JSON.stringify(panes.map((pane) => pane.scrollTop))));
}

function offerSections(key) {
  const tabs = [...document.querySelectorAll(".pane-head [data-jump]")];
  const topOf = (button) => document.getElementById(button.dataset.jump).offsetTop;
  function mark() {
    const current = tabs.findLast((tab) => topOf(tab) <= key.scrollTop + 20) ?? tabs[0];
    for (const tab of tabs) tab.setAttribute("aria-current", tab === current);
  }
  key.addEventListener("scroll", mark);
  mark();
  const toggles = [...document.querySelectorAll(".enlarge")];
  const enlarge = (chosen) => toggles.forEach((each) => each.setAttribute("aria-pressed", each === chosen));
  for (const toggle of toggles) {
    toggle.addEventListener("click", () => enlarge(toggle.ariaPressed === "true" ? null : toggle));
  }
  for (const button of document.querySelectorAll("[data-jump]")) {
    button.addEventListener("click", () => {
      if (!key.clientHeight) enlarge(null);
      key.scrollTo(0, topOf(button));
      key.focus();
    });
  }
}

// Narrows a long trace to the calls that mention some text, and turns the key to that text too.
function offerFinding(finder, trace, key) {
  const [search, kind, toEnd] = finder.children;
  const events = [...trace.querySelectorAll("[data-call]")];
  const end = trace.querySelector(".trace-end");
  const whole = end.textContent;

  function* matchesIn(root, pattern) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      for (const match of walker.currentNode.data.matchAll(pattern)) {
        const range = new Range();
        range.setStart(walker.currentNode, match.index);
        range.setEnd(walker.currentNode, match.index + match[0].length);
        yield range;
      }
    }
  }
  function find() {
    const wanted = search.value.trim().length > 1 ? search.value.trim() : "";
    const pattern = new RegExp(wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
    const mentions = (event) => event.textContent.search(pattern) >= 0;
    const calls = new Set(events.filter(mentions).map((event) => event.dataset.call));
    const top = trace.getBoundingClientRect().top;
    const reading = events.find((event) => event.getBoundingClientRect().bottom > top);
    for (const event of events) {
      event.hidden = !calls.has(event.dataset.call) || !["", event.dataset.shows].includes(kind.value);
    }
    const shown = events.filter((event) => !event.hidden).length;
    end.textContent = shown < events.length ? `${shown} of ${events.length} events are shown.` : whole;
    // Once the whole trace is back, stay at the event that was found, to read around it.
    trace.scrollTo(0, shown === events.length && reading ? reading.offsetTop : 0);
    const [inTrace, inKey] = [trace, key].map((pane) => (wanted ? [...matchesIn(pane, pattern)] : []));
    CSS.highlights?.set("found", new Highlight(...[...inKey, ...inTrace].slice(0, 2000)));
    if (inKey.length) key.scrollBy(0, inKey[0].getBoundingClientRect().top - key.getBoundingClientRect().top - 8);
  }
  finder.addEventListener("input", find);
  search.addEventListener("keyup", (event) => event.key === "Enter" && trace.focus());
  toEnd.addEventListener("click", () => trace.scrollTo(0, trace.scrollHeight));
}

if (document.body.matches(".case")) {
  const [trace, key] = document.querySelectorAll(".pane-body");
  const finder = document.querySelector(".finder");
  pageWithSpace(trace);
  keepPlaces([trace, key], document.querySelector("form.label").dataset.item);
  offerSections(key);
  if (finder) offerFinding(finder, trace, key);
}
