/** The reader over the gold. */
import { Facing } from "./facing.js";

new Facing({ follows: true });
