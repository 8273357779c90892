// What esbuild minifies in the start-up benchmark.
enum Priority {
  Low,
  High,
}

interface Task<T> {
  name: string;
  priority: Priority;
  run(): Promise<T>;
}

export class Queue<T> {
  private readonly waiting: Task<T>[] = [];

  add(task: Task<T>): this {
    this.waiting.push(task);
    this.waiting.sort((first, second) => second.priority - first.priority);
    return this;
  }

  async drain(log?: (message: string) => void): Promise<T[]> {
    const results: T[] = [];
    for (const { name, priority, run } of this.waiting.splice(0)) {
      log?.(`${priority === Priority.High ? "urgent" : "routine"}: ${name}`);
      results.push(await run());
    }
    return results;
  }
}
