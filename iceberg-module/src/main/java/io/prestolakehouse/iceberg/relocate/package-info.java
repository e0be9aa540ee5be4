/** Rewrites the paths in the metadata of a table that was moved or copied. */
package io.prestolakehouse.iceberg.relocate;
