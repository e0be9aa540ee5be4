package io.prestolakehouse.hudi.catalog;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.prestolakehouse.hudi.io.PartitionPaths;
import io.prestolakehouse.spi.mapping.MetastoreEntry;
import io.prestolakehouse.spi.mapping.MetastorePartitions;
import io.prestolakehouse.spi.mapping.MetastorePartitions.Partition;
import io.prestolakehouse.spi.storage.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Has an entry list each of a table's directories once. A directory that is listed twice shows its rows twice. */
record PartitionSync(MetastoreEntry entry, MetastorePartitions partitions, PartitionValues values) {
    /**
     * What a sync did.
     *
     * @param unlisted the paths that have no values, or only those of another directory
     */
    record Outcome(boolean droppedAny, List<String> unlisted) {}

    /** Asks the metastore only about these paths. */
    Outcome apply(Set<String> written, Set<String> deleted) {
        List<Partition> listed = partitions.find(Sets.union(written, deleted).stream()
                .flatMap(path -> values.spellings(path).stream())
                .distinct()
                .toList());
        return reconcile(listed, written, deleted::contains);
    }

    /**
     * Also drops the partitions inside the table's directory that are not among its paths. Those are asked for after the
     * metastore is, so they include any that another sync has just added.
     */
    Outcome applyAll(Supplier<Set<String>> table) {
        List<Partition> listed = partitions.all();
        Set<String> paths = table.get();
        return reconcile(listed, paths, path -> !paths.contains(path));
    }

    private Outcome reconcile(List<Partition> listed, Set<String> written, Predicate<String> isDeleted) {
        Map<List<String>, Partition> byValues = new HashMap<>();
        ListMultimap<String, Partition> byPath = ArrayListMultimap.create();
        List<List<String>> dropped = new ArrayList<>();
        for (Partition partition : listed) {
            Optional<String> path = pathOf(partition);
            if (path.filter(isDeleted).isPresent()) {
                dropped.add(partition.values());
            } else {
                byValues.put(partition.values(), partition);
                path.ifPresent(inside -> byPath.put(inside, partition));
            }
        }
        List<Partition> added = new ArrayList<>();
        List<Partition> replaced = new ArrayList<>();
        List<String> unlisted = new ArrayList<>();
        for (String path : new TreeSet<>(written)) {
            List<List<String>> spellings = values.spellings(path);
            List<Partition> present = byPath.get(path);
            if (!present.isEmpty()) {
                // Hudi's tool would add the escaped spelling again, so the other one goes.
                if (spellings.size() > 1
                        && Lists.transform(present, Partition::values).containsAll(spellings)) {
                    dropped.add(spellings.get(1));
                }
                present.stream()
                        .filter(old -> old.columnCount() < entry.columns().size() && !dropped.contains(old.values()))
                        .forEach(old -> replaced.add(at(path, old.values())));
                continue;
            }
            Optional<Partition> moved = spellings.stream()
                    .flatMap(spelling -> Stream.ofNullable(byValues.get(spelling)))
                    .filter(old -> pathOf(old).isEmpty())
                    .findFirst();
            // Hudi's tool looks only for the escaped spelling. Under another, it would list the directory again.
            Optional<Partition> wanted = moved.map(Partition::values)
                    .or(() -> spellings.stream().findFirst().filter(spelling -> !byValues.containsKey(spelling)))
                    .map(spelling -> at(path, spelling));
            if (wanted.isEmpty()) {
                unlisted.add(path);
            } else {
                (moved.isPresent() ? replaced : added).add(wanted.get());
                byValues.put(wanted.get().values(), wanted.get());
            }
        }
        partitions.drop(dropped);
        partitions.add(added);
        partitions.replace(replaced);
        return new Outcome(!dropped.isEmpty(), unlisted);
    }

    private Partition at(String path, List<String> spelling) {
        return new Partition(
                spelling,
                Location.of(entry.location()).child(path).toString(),
                entry.columns().size());
    }

    /** Empty if the partition lies outside the table's directory. */
    private Optional<String> pathOf(Partition partition) {
        String root = place(entry.location()) + "/";
        return Optional.of(place(partition.location()))
                .filter(location -> location.startsWith(root))
                .map(location -> PartitionPaths.normalize(location.substring(root.length())));
    }

    /** Tools spell one place with different schemes, such as s3a and s3. */
    private static String place(String location) {
        int start = Location.of(location)
                .scheme()
                .map(scheme -> scheme.length() + 1)
                .orElse(0);
        return CharMatcher.is('/').trimFrom(location.substring(start));
    }
}
