/** Workarounds for what Presto lets a procedure declare. */
package io.prestolakehouse.procedures.compat;
