/** Removes what failed writers have left of their files and instants. */
package io.prestolakehouse.hudi.orphans;
