package io.prestolakehouse.connector.transaction;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.primitives.Longs;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.read.Version;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads names of the forms {@code table[@version][$variant[@version]]} and {@code table.branch_name[$variant]}. */
public final class TableNames {
    private static final Pattern BRANCH =
            Pattern.compile("(?s)(?<table>.+?)\\.branch_(?<branch>[^@$]+)(?:\\$(?<variant>[^@$]+))?");
    private static final Pattern NAME =
            Pattern.compile("(?s)(?<table>.+?)(?:@(?<first>[^@$]+))?(?:\\$(?<variant>[^@$]+)(?:@(?<second>[^@$]+))?)?");

    private TableNames() {}

    /** Empty for a plain name. */
    public static Optional<LakehouseTableHandle> parse(SchemaTableName name) {
        Matcher branch = BRANCH.matcher(name.getTableName());
        if (branch.matches()) {
            Optional<Version> head = Optional.of(Version.name(branch.group("branch"), false));
            Optional<String> variant = Optional.ofNullable(branch.group("variant"));
            return handle(
                    name,
                    branch,
                    variant.equals(Optional.of(TableSelection.CHANGELOG))
                            ? new TableSelection(Optional.empty(), false, variant, head)
                            : new TableSelection(head, false, variant));
        }
        Matcher parts = NAME.matcher(name.getTableName());
        if (!parts.matches() || parts.group("table").equals(name.getTableName())) {
            return Optional.empty();
        }
        Optional<Version> first = Optional.ofNullable(parts.group("first")).map(TableNames::version);
        Optional<Version> second = Optional.ofNullable(parts.group("second")).map(TableNames::version);
        Optional<String> variant = Optional.ofNullable(parts.group("variant"));
        if (variant.equals(Optional.of(TableSelection.CHANGELOG))) {
            return handle(name, parts, new TableSelection(first, first.isPresent(), variant, second));
        }
        if (first.isPresent() && second.isPresent()) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED, "Table name " + name + " has two versions. Give one");
        }
        Optional<Version> version = first.or(() -> second);
        return handle(name, parts, new TableSelection(version, version.isPresent(), variant));
    }

    private static Optional<LakehouseTableHandle> handle(
            SchemaTableName name, Matcher parts, TableSelection selection) {
        return Optional.of(LakehouseTableHandle.ofRows(
                new SchemaTableName(name.getSchemaName(), parts.group("table")), selection));
    }

    private static Version version(String text) {
        Long number = Longs.tryParse(text);
        return number == null ? Version.name(text, false) : Version.number(number, false);
    }
}
