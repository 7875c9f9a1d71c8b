import { escapeControlCharacters } from '../common/escape';

/** Counts `step` as started, and as completed once it settles. */
export type TrackStep = <T>(step: Promise<T>) => Promise<T>;

/** If standard error is a terminal, shows the step counts of `task` there on one line, and erases the line at the end. */
export async function withProgress<T>(title: string, task: (trackStep: TrackStep) => Promise<T>): Promise<T> {
  let [startedCount, completedCount] = [0, 0];
  let isActive = process.stderr.isTTY;
  const showLine = (text: string): void => {
    if (isActive && startedCount > 0) process.stderr.write(`\r\x1b[K${escapeControlCharacters(text)}`);
  };
  const showCounts = (): void => showLine(`${title}: ${completedCount} of ${startedCount}`);
  try {
    return await task((step) => {
      startedCount++;
      showCounts();
      return step.finally(() => {
        completedCount++;
        showCounts();
      });
    });
  } finally {
    showLine('');
    isActive = false;
  }
}

/** Runs `task` for all items concurrently, each as one step, and returns the results in the order of `items`. */
export function mapWithProgress<Item, Result>(title: string, items: readonly Item[], task: (item: Item) => Promise<Result>): Promise<Result[]> {
  return withProgress(title, (trackStep) => Promise.all(items.map((item) => trackStep(task(item)))));
}
