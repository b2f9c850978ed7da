// A link can cite an event inside a fold, which not every browser opens by itself.
function revealCitedEvent() {
  const cited = document.querySelector(".event:target");
  if (!cited) return;
  for (const fold of [cited.closest("details"), cited.querySelector("details")]) {
    if (fold) fold.open = true;
  }
  cited.scrollIntoView();
}
addEventListener("hashchange", revealCitedEvent);
addEventListener("load", revealCitedEvent);
