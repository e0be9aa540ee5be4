package io.prestolakehouse.hudi.index;

import java.util.List;

/** One index at work for one filter. Each method keeps all that may hold a wanted row, in the order given. */
interface Pruner {
    default List<String> partitions(List<String> candidates) {
        return candidates;
    }

    /** The neighbours are all slices of the candidates' partitions, even those that other indexes ruled out. */
    default List<IndexedSlice> slices(List<IndexedSlice> candidates, List<IndexedSlice> neighbours) {
        return candidates;
    }
}
