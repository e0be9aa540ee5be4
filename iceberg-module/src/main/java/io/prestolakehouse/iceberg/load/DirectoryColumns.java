package io.prestolakehouse.iceberg.load;

import com.google.common.base.Splitter;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionSpec;

/** The columns that {@code key=value} directories stand for. */
final class DirectoryColumns {
    private DirectoryColumns() {}

    /** The first file's columns, followed by the keys that it lacks. Fails unless all files have the same keys. */
    static DataType.Struct of(SourceFooter first, List<SourceFile> files, Map<String, String> declaredTypes) {
        List<String> keys = first.file().keys();
        for (SourceFile file : files) {
            if (!file.keys().equals(keys) || Set.copyOf(keys).size() < keys.size()) {
                throw ImportErrors.disagrees(
                        file.location(),
                        "it lies in directories for %s, and all files must have each of %s once, in that order. Move it away"
                                .formatted(file.keys(), keys.stream().distinct().toList()));
            }
        }
        Map<String, DataType> declared = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        declaredTypes.forEach((key, type) -> declared.put(key, DeclaredTypes.parse(type)));
        List<Field> columns = new ArrayList<>(first.schema().fields());
        for (DirectoryValue directory : first.file().directories()) {
            String key = directory.key();
            if (columns.stream().noneMatch(column -> column.name().equalsIgnoreCase(key))) {
                DataType type = Optional.ofNullable(declared.remove(key))
                        .orElseGet(() -> DirectoryValue.inferType(files.stream()
                                .flatMap(file -> file.directory(key).stream())
                                .collect(Collectors.toSet())));
                columns.add(Field.optional(Field.NO_ID, key, type));
            }
        }
        if (!declared.isEmpty()) {
            throw ImportErrors.invalid(
                    "partition_types names %s, but takes only keys of directories that are no columns of the files"
                            .formatted(declared.keySet()));
        }
        return new DataType.Struct(columns);
    }

    /** The names in a directory's own path that are about a table's columns. */
    static List<DirectoryValue> above(Location location, PartitionSpec spec) {
        return Splitter.on('/')
                .splitToStream(location.toString())
                .flatMap(name -> DirectoryValue.of(name).stream())
                .filter(directory -> spec.schema().caseInsensitiveFindField(directory.key()) != null)
                .toList();
    }
}
