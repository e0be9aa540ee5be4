/** What a table asks of background upkeep, in its properties. */
package io.prestolakehouse.procedures.upkeep;
