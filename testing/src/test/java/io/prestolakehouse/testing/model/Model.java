package io.prestolakehouse.testing.model;

import static java.util.stream.Collectors.toSet;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What the table must hold, now and at each of its versions. It knows nothing of files. */
final class Model {
    /** @param place counts the commits of a step, after the step's number; {@link Dice} knows the version by it */
    record Version(String place, String id, Optional<Version> parent, List<ModelColumn> columns, List<Row> rows) {
        @Override
        public String toString() {
            return place;
        }

        /** This one first. */
        Stream<Version> ancestors() {
            return Stream.concat(Stream.of(this), parent.stream().flatMap(Version::ancestors));
        }
    }

    private final Map<String, Version> versions = new LinkedHashMap<>();
    private final Set<String> expired = new HashSet<>();
    /** The versions' ids by name. */
    private final Map<String, String> tags = new TreeMap<>();

    private Optional<Version> current = Optional.empty();
    private List<ModelColumn> columns;
    private List<Row> rows = List.of();

    Model(List<ModelColumn> columns) {
        this.columns = columns;
    }

    List<ModelColumn> columns() {
        return columns;
    }

    List<ModelColumn> columns(Predicate<ModelColumn> test) {
        return columns.stream().filter(test).toList();
    }

    void add(ModelColumn column) {
        columns = Stream.concat(columns.stream(), Stream.of(column)).toList();
    }

    void drop(ModelColumn column) {
        columns = columns(other -> other.id() != column.id());
    }

    /** Of the column with that id. */
    void redefine(ModelColumn column) {
        columns = columns.stream()
                .map(old -> old.id() == column.id() ? column : old)
                .toList();
    }

    List<Row> rows() {
        return rows;
    }

    void setRows(List<Row> newRows) {
        rows = List.copyOf(newRows);
    }

    void append(List<Row> added) {
        rows = Stream.concat(rows.stream(), added.stream()).toList();
    }

    void delete(Predicate<Row> test) {
        rows = rows.stream().filter(test.negate()).toList();
    }

    /** Takes the present rows for those of the table's newest version, unless that is known already. */
    void committed(Step step, String id) {
        if (versions.containsKey(id)) {
            current = Optional.of(versions.get(id));
        } else {
            String prefix = step.number() + ".";
            long earlier = versions.values().stream()
                    .filter(version -> version.place().startsWith(prefix))
                    .count();
            current = Optional.of(new Version(prefix + earlier, id, current, columns, rows));
            versions.put(id, current.get());
        }
    }

    Optional<Version> current() {
        return current;
    }

    /** Expired ones too. */
    List<Version> versions() {
        return List.copyOf(versions.values());
    }

    List<Version> retained() {
        return versions.values().stream().filter(this::isRetained).toList();
    }

    void goTo(Version version) {
        current = Optional.of(version);
        rows = version.rows();
    }

    void tag(Version version, String name) {
        tags.put(name, version.id());
    }

    void dropTag(String name) {
        tags.remove(name);
    }

    List<String> tags() {
        return List.copyOf(tags.keySet());
    }

    Optional<String> tagOf(Version version) {
        return tags.keySet().stream()
                .filter(name -> version.id().equals(tags.get(name)))
                .findFirst();
    }

    /** The current version and its ancestors, for as long as none has expired. */
    List<Version> lineage() {
        return current.stream()
                .flatMap(Version::ancestors)
                .takeWhile(this::isRetained)
                .toList();
    }

    /** All but the last ones and those with a tag. */
    void expire(int retainLast) {
        Set<String> kept = lineage().stream().limit(retainLast).map(Version::id).collect(toSet());
        versions.keySet().stream()
                .filter(id -> !kept.contains(id) && !tags.containsValue(id))
                .forEach(expired::add);
    }

    void expire(Version version) {
        expired.add(version.id());
    }

    /** Whether it must still be readable. */
    boolean isRetained(Version version) {
        return !expired.contains(version.id());
    }

    boolean hasWholeHistory() {
        return expired.isEmpty();
    }
}
