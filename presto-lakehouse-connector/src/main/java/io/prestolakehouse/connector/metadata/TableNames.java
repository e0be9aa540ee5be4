package io.prestolakehouse.connector.metadata;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.primitives.Longs;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.core.table.TableView;
import io.prestolakehouse.core.table.Version;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads names of the form {@code table[@version][$variant[@version]]}. */
final class TableNames {
    private static final Pattern NAME =
            Pattern.compile("(?s)(?<table>.+?)(?:@(?<first>[^@$]+))?(?:\\$(?<variant>[^@$]+)(?:@(?<second>[^@$]+))?)?");

    private TableNames() {}

    /** Empty for a plain name. */
    static Optional<LakehouseTableHandle> parse(SchemaTableName name) {
        Matcher parts = NAME.matcher(name.getTableName());
        if (!parts.matches() || parts.group("table").equals(name.getTableName())) {
            return Optional.empty();
        }
        List<Version> versions = Stream.of(parts.group("first"), parts.group("second"))
                .filter(Objects::nonNull)
                .map(TableNames::version)
                .toList();
        if (versions.size() > 1) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED, "Table name " + name + " has two versions. Give one");
        }
        TableView view = new TableView(
                versions.stream().findFirst(), !versions.isEmpty(), Optional.ofNullable(parts.group("variant")));
        return Optional.of(
                new LakehouseTableHandle(new SchemaTableName(name.getSchemaName(), parts.group("table")), view));
    }

    private static Version version(String text) {
        Long number = Longs.tryParse(text);
        return number == null ? Version.name(text, false) : Version.number(number, false);
    }
}
