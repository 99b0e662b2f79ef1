"use strict";
// The rapid presentation, in one requestAnimationFrame loop: a fixation cross, during which the
// frames are timed, then each example for the same whole number of frames, then the mask.

const FIXATION_MS = 500;
const MASK_MS = 300;
const MIN_TIMED_FRAMES = 10;

// The median passes over dropped frames, and the mean around it undoes a coarse clock.
function framePeriod(gaps) {
  const median = [...gaps].sort((a, b) => a - b)[gaps.length >> 1];
  const usual = gaps.filter((gap) => Math.abs(gap - median) <= median / 2);
  return usual.reduce((sum, gap) => sum + gap) / usual.length;
}

// `draws` paint the examples and, last, the mask. None is skipped, however late a frame comes.
function flash(draws, intervalMs) {
  return new Promise((finish) => {
    const gaps = [];
    const onsets = [];
    let start, previous, period;
    let dropped = 0;

    const isDue = (now, ms) => {
      const frames = Math.max(1, Math.round(ms / period));
      return now - onsets.at(-1) > (frames - 0.5) * period;
    };
    const drawNext = (now) => {
      draws[onsets.length]();
      onsets.push(now);
    };

    function frame(now) {
      start ??= now;
      const gap = now - (previous ?? now);
      previous = now;
      if (!onsets.length) {
        if (gap > 0) gaps.push(gap);
        if (now - start >= FIXATION_MS && gaps.length >= MIN_TIMED_FRAMES) {
          period = framePeriod(gaps);
          drawNext(now);
        }
      } else if (onsets.length < draws.length) {
        dropped += Math.max(0, Math.round(gap / period) - 1);
        if (isDue(now, intervalMs)) drawNext(now);
      } else if (isDue(now, MASK_MS)) {
        finish({
          refresh_hz: Number((1000 / period).toFixed(1)),
          onsets_ms: onsets.map((onset) => (onset - onsets[0]).toFixed(1)).join(" "),
          dropped_frames: dropped,
        });
        return;
      }
      requestAnimationFrame(frame);
    }
    requestAnimationFrame(frame);
  });
}
