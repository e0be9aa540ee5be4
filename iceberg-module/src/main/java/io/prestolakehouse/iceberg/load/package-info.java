/** Makes files that lie in storage part of a table, without copying them. */
package io.prestolakehouse.iceberg.load;
