package io.prestolakehouse.testing.model;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** The kinds of step, and how often each is drawn for either format. */
enum Action {
    INSERT(8, 8),
    UPDATE(8, 9),
    DELETE(7, 7),
    MERGE(6, 6),
    TRUNCATE(1, 1),
    OVERWRITE(7, 7),
    DELETE_PARTITIONS(2, 6),
    TRANSACTION(10, 12),
    ADD_COLUMN(3, 4),
    DROP_COLUMN(5, 4),
    RENAME_COLUMN(2, 4),
    WIDEN_COLUMN(4, 4),
    DROP_NOT_NULL(3, 3),
    CHANGE_FIELDS(5, 6),
    REPARTITION(4, 0),
    SET_PROPERTIES(3, 0),
    CLUSTER(5, 4),
    COMPACT(5, 6),
    EXPIRE(4, 4),
    REMOVE_ORPHANS(1, 2),
    ERASE_HISTORY(4, 4),
    REWRITE_MANIFESTS(1, 0),
    ROLLBACK(4, 8),
    TAG(2, 4),
    DROP_TAG(1, 1),
    CHERRYPICK(6, 0),
    ADD_FILES(6, 0),
    COPY_TABLE(3, 3),
    ANALYZE(1, 1),
    CREATE_INDEX(0, 8),
    DROP_INDEX(0, 3),
    LIBRARY_APPEND(4, 0),
    LIBRARY_UPSERT(6, 13),
    LIBRARY_EQUALITY_DELETE(8, 0),
    LIBRARY_DELETE(5, 6),
    LIBRARY_WIDEN(0, 3),
    LIBRARY_COMPACT(3, 4),
    LIBRARY_PLAN_COMPACTION(0, 3),
    LIBRARY_CLUSTER(0, 2),
    LIBRARY_EXPIRE(1, 2),
    LIBRARY_ROLLBACK(0, 3);

    private final int icebergWeight;
    private final int hudiWeight;

    Action(int icebergWeight, int hudiWeight) {
        this.icebergWeight = icebergWeight;
        this.hudiWeight = hudiWeight;
    }

    static Action random(Format format, Dice dice) {
        List<Action> lots = Stream.of(values())
                .flatMap(action ->
                        Collections.nCopies(format == Format.ICEBERG ? action.icebergWeight : action.hudiWeight, action)
                                .stream())
                .toList();
        return lots.get(dice.below(lots.size()));
    }
}
