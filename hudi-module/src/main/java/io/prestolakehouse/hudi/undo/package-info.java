/** Takes a table back to an earlier version, and keeps versions by name. */
package io.prestolakehouse.hudi.undo;
