/** Stages the writes of several statements under one instant, and makes one commit of them. */
package io.prestolakehouse.hudi.transaction;
