package io.prestolakehouse.procedures;

import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.security.AccessDeniedException;
import com.google.inject.Inject;
import io.prestolakehouse.runtime.security.AccessRules;
import io.prestolakehouse.runtime.security.TablePrivilege;
import io.prestolakehouse.runtime.security.UniformRules;
import io.prestolakehouse.spi.catalog.TableCatalog;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.TableFormat;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.util.function.Predicate;

/**
 * Refuses to register files of a table that the user does not own. Access rules go by name, so a second name for the same
 * files would bypass them.
 */
record RegistrationCheck(AccessRules rules) {
    @Inject
    RegistrationCheck {}

    /** @param located from {@code TableFormat.locate} */
    void check(SchemaTableName name, TableFormat format, Location located, QueryContext context) {
        TableCatalog catalog = context.catalog();
        Storage storage = context.storage();
        Location directory = directory(located, storage);
        if (rules == UniformRules.ALLOW_ALL) {
            return;
        }
        Predicate<SchemaTableName> isProtected = table -> !rules.allows(context, TablePrivilege.OWNERSHIP, table);
        boolean taken = catalog.listSchemas().stream()
                .flatMap(schema -> catalog.listTables(schema).stream())
                .filter(isProtected)
                .flatMap(table -> catalog.findTable(table).stream())
                .filter(entry -> !entry.location().toString().isEmpty())
                .anyMatch(entry -> overlaps(entry.location(), directory, storage));
        if (taken) {
            throw new AccessDeniedException("%s belongs to a table of this catalog that user %s does not own"
                    .formatted(located, context.user()));
        }
        format.checkNamedFiles(name, located, isProtected, context);
    }

    /** A table can hold another that shows its values: its own index, or its metadata in a second format. */
    private static boolean overlaps(Location table, Location directory, Storage storage) {
        Location taken = directory(table, storage);
        boolean nested = taken.isInside(directory) || directory.isInside(taken);
        return taken.equals(directory) || (nested && storage.stat(table).isPresent());
    }

    /** A catalog keeps either a table's directory or one of several files in the same directory. */
    private static Location directory(Location location, Storage storage) {
        Location canonical = storage.canonical(location);
        return storage.stat(location).filter(StorageEntry::directory).isPresent() ? canonical : canonical.parent();
    }
}
