/** Publishes the commits of a branch on a main branch that has moved on. */
package io.prestolakehouse.iceberg.publish;
