/** Erases a table's history: its old files, its timeline and what its metadata table remembers. */
package io.prestolakehouse.hudi.erase;
