/** What the formats' erasures of history share. */
package io.prestolakehouse.runtime.erase;
