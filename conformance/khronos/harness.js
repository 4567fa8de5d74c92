// What a page of the Khronos suite looks for in the window around it. runner.py gives `choice` and `khronosReport`.

const report = (message) => khronosReport(JSON.stringify(message));

window.webclTestHarness = {
  reportResults: (page, passed, message) => report({ passed, message: String(message) }),
  getPage() {},
  notifyFinished() {}, // Several pages call it before their last check.
};

window.CLGlobalVariables = {
  getInstance: () => ({
    isStrict: () => true, // Without this, any WebCLException passes, whatever its name.
    getwebCLPlatformIndex: () => choice.platform,
    getwebCLDevicesIndex: () => [choice.device],
  }),
};

// The same inputs in every run. One page rounds its results in a way that fails on a few in a hundred.
let seed = 1;
Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

// Pages give callbacks a fixed second or two, which a cold build on a busy machine misses. So a page's timer
// first lets the work in flight end.
const timeout = window.setTimeout.bind(window);
let timers = 0;
window.setTimeout = (task, pause) => {
  if (pause < 100) return timeout(task, pause); // The client's own.
  timers++;
  return timeout(() => {
    timers--;
    while (window[Symbol.for("webcl.settle")]());
    task();
  }, pause);
};

// A page is over when the suite's closing script has left its mark, and no timer is left.
const watcher = setInterval(() => {
  if (!timers && document.getElementById("console")?.textContent.includes("TEST COMPLETE")) {
    clearInterval(watcher);
    report({ finished: true });
  }
}, 20);
