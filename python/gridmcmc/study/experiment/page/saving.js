"use strict";
// Answers stay in the browser's storage until a save is confirmed.

class Backup {
  constructor(key) {
    this.key = `gridmcmc-progress-1 ${key}`;
  }

  // Storage may be blocked or full. The study then goes on, with its answers in memory alone.
  #attempt(action) {
    try {
      return action(localStorage);
    } catch {
      return null;
    }
  }

  read() {
    return this.#attempt((storage) => JSON.parse(storage.getItem(this.key)));
  }

  write(progress) {
    this.#attempt((storage) => storage.setItem(this.key, JSON.stringify(progress)));
  }

  clear() {
    this.#attempt((storage) => storage.removeItem(this.key));
  }
}

const exported = ({ rows }) => JSON.stringify({ format: "gridmcmc-responses", version: 1, rows });

function download(progress) {
  const file = new Blob([exported(progress), "\n"], { type: "application/json" });
  const name = `responses-${progress.participant}.json`;
  element("a", { href: URL.createObjectURL(file), download: name }).click();
}

// A page cannot tell whether a download arrived, so the participant says so.
function saveByDownload(display, progress, confirm) {
  const again = button("Download again", () => download(progress));
  const arrived = button("I have the file", () => {
    confirm();
    show(display, "Thank you", ["Please give the file to the researcher."], again);
  });
  const first = button("Download my answers", () => {
    download(progress);
    show(display, "Did the file arrive?", ["Look in your downloads."], again, arrived);
  });
  show(display, "That was the last one", ["Your answers are not saved yet."], first);
}

async function saveToJatos(display, progress, confirm) {
  const copy = button("Download my answers", () => download(progress));
  show(display, "Saving your answers…", ["Please keep this page open."], copy);
  try {
    // This replaces any earlier result, so a second try cannot count an answer twice.
    await jatos.submitResultData(exported(progress));
  } catch {
    const advice =
      "Nothing is lost. Keep this page open, check your connection and try again. " +
      "If it still fails, download your answers and send the file to the researcher.";
    const retry = button("Try again", () => saveToJatos(display, progress, confirm));
    show(display, "Your answers are not saved yet", [advice], retry, copy);
    return;
  }
  confirm();
  // The link is for when the request that ends the study fails.
  const onward = study.redirect ? [element("a", { href: study.redirect }, "Continue")] : [];
  show(display, "Thank you", ["Your answers are saved."], ...onward);
  if (study.redirect) jatos.endStudyAndRedirect(study.redirect);
  else jatos.endStudy();
}
