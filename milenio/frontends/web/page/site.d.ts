import type { Site } from "./replies.js";

export const site: Site;
