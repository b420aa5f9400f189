/** The build writes site.js. `runtimeBytes` is how much a Python downloads as it starts. */
export const site: { texts: Record<string, Record<string, string>>; runtimeBytes: number };
