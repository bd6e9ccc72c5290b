/** The reader over the gold. */
import { SideBySide } from "./side_by_side.js";

new SideBySide({ scrollsToMatch: true });
