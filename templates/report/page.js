"use strict";
// What every page needs: a cue on tables that scroll, and nothing folded away in print.

const scrolling = new ResizeObserver((entries) => {
  for (const { target } of entries) target.previousElementSibling.hidden = target.scrollWidth <= target.clientWidth + 1;
});
for (const table of document.querySelectorAll(".scroll")) scrolling.observe(table);

let closedBefore = [];
addEventListener("beforeprint", () => {
  closedBefore = [...document.querySelectorAll("details:not([open]):not(.flip)")];
  for (const details of closedBefore) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of closedBefore) details.open = false;
});
