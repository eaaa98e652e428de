// What export.bats does with a flame graph in the browser. It knows the page only as a user does.
"use strict";

function runScenario(name) {
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const text = (selector) => one(selector).textContent;
  const frame = (label) => all(".frame").find((box) => box.textContent === label);
  const width = (label) => Math.round(100 * frame(label).offsetWidth / one("#graph").clientWidth);
  const cells = (row) => [...one("#rows").rows[row].cells].map((cell) => cell.textContent);
  const rgb = (box) => getComputedStyle(box).backgroundColor.match(/\d+/g).map(Number);
  const clickButton = (label) => all("button").find((b) => b.textContent === label).click();

  function press(...keys) {
    for (const key of keys) {
      document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    }
  }

  function enter(selector, value, event) {
    one(selector).value = value;
    one(selector).dispatchEvent(new Event(event));
  }

  function expect(got, wanted) {
    const same = wanted instanceof RegExp ? wanted.test(got) : String(got) === String(wanted);
    if (!same) throw new Error(`got ${got}, wanted ${wanted}`);
  }

  const scenarios = {
    oddNames() {
      expect(cells(0).at(-1), "<\/script><img src=x onerror=alert(1)>");
      expect(text("h1"), "<b>.txt");
      expect(all("img, b").length, 0);
    },

    labels() {
      const labels = all("#rows button").map((name) => name.firstChild.textContent);
      expect(labels, ["a::b::f", "std::operator<<", "a::operator()", "operator new", "f",
        "(anonymous namespace)::g", "non-virtual thunk to a::f()"]);
    },

    exploring() {
      expect(text("#summary"), "2,000 samples");
      expect([width("main"), width("foo"), width("ns::rec")], [40, 20, 5]);
      expect(one("#folded").hidden, true);
      frame("main").click();
      expect([width("main"), width("foo"), frame("bar")], [100, 50, undefined]);
      clickButton("Reset zoom");
      one(".rest").click();
      expect([width("rare"), frame("main")], [100, undefined]);
      clickButton("Reset zoom");

      one("#graph").focus();
      press("ArrowDown", "ArrowRight", "ArrowDown");
      expect([text("#status-name"), text("#status-figures")], "foo,20.00%, 400 samples; self 20.00%");
      press("Enter");
      expect(width("foo"), 100);
      press("Backspace");
      expect(width("foo"), 50);
      press("Escape");
      expect(width("foo"), 20);
      press("ArrowUp", "ArrowLeft", "ArrowDown");
      expect(width("speck"), 100);
      press("Home", "/");
      expect(document.activeElement.id, "search");

      for (const query of ["NS::REC<int>", "_ZN2ns", "/^ns::r.c$/"]) {
        enter("#search", query, "input");
        expect(text("#matches"), "2 frames, 5.00% of samples");
        expect(all(".frame.match").length, 2);
      }
      expect(cells(0), ["5.00%", "100", "5.00%", "100", "ns::rec" + "void ns::rec<int>(int)"]);
      press("Enter");
      expect(width("ns::rec"), 100);
      enter("#search", "/(/", "input");
      expect(text("#matches"), "Not a regular expression");
      enter("#search", "", "input");

      expect(cells(0).at(-1), "tiny");
      clickButton("Self");
      expect(cells(0).at(-1), "speck");
      clickButton("Function");
      expect(cells(0).at(-1), "bar");
      clickButton("gone");
      expect([width("gone"), document.activeElement.id], [100, "graph"]);
    },

    comparing() {
      expect(rgb(document.body)[0] < 50, true);
      clickButton("Light theme");
      expect(rgb(document.body), [255, 255, 255]);
      const redness = (label) => Math.sign(rgb(frame(label))[0] - rgb(frame(label))[2]);
      expect(["rare", "foo", "all", "main"].map(redness), [1, 1, 0, -1]);
      expect(cells(0), ["+19.00", "19.50%", "0.50%", "+19.00", "19.50%", "0.50%", "rare"]);
      expect([width("main"), frame("gone")], [70, undefined]);
      enter("#widths", "1", "change");
      expect([width("main"), redness("gone"), frame("fresh")], [80, -1, undefined]);
    },

    folding() {
      expect(one("#folded").hidden, false);
      expect(text("#folded"), /[\d,]+ frames of at most 0\.00\d+% each are folded/);
      expect(cells(0)[1], "30,000");
      clickButton("Total");
      expect(cells(0).slice(2), ["100.00%", "450,015,000", "main"]);
      expect([all(".frame").length, all(".frame.rest").length, all("#rows tr").length], [3, 1, 100]);
    },
  };

  let outcome = "passed";
  try {
    scenarios[name]();
  } catch (error) {
    outcome = error.stack.replace(/\s+/g, " ");
  }
  document.documentElement.dataset.outcome = outcome;
}
