package io.prestolakehouse.procedures;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static com.facebook.presto.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.prestolakehouse.spi.procedure.SystemProcedure.optional;
import static io.prestolakehouse.spi.procedure.SystemProcedure.required;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaNotFoundException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.TableCatalog;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.TableFormat;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.ProcedureAccess;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.stream.Collectors;

/** Gives a name to a table that lies in storage, in whichever format is found there. It writes no file of the table. */
final class RegisterTable implements SystemProcedure {

    private final TableFormats formats;
    private final RegistrationCheck registrationCheck;

    @Inject
    RegisterTable(TableFormats formats, RegistrationCheck registrationCheck) {
        this.registrationCheck = registrationCheck;
        this.formats = formats;
    }

    @Override
    public String name() {
        return "register_table";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(required("metadata_location", VARCHAR), optional("metadata_file", VARCHAR));
    }

    @Override
    public void checkAccess(ProcedureAccess access, Arguments arguments) {
        access.checkOwnsSchema(
                "register table " + arguments.table(), arguments.table().getSchemaName());
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        SchemaTableName name = arguments.table();
        String given = arguments.text("metadata_location");
        TableCatalog catalog = context.catalog();
        try {
            if (!catalog.hasSchema(name.getSchemaName())) {
                throw new SchemaNotFoundException(
                        name.getSchemaName(),
                        "Schema " + name.getSchemaName() + " not found. Make it with CREATE SCHEMA");
            }
            Location absolute = Location.ofAbsolute(given);
            context.storage().checkAllowed(absolute);
            catalog.register(name, catalog.inspecting(name, Location.of(given), () -> {
                Location location = resolve(absolute, context.storage());
                TableFormat format = recognise(location, context);
                Location located =
                        format.locate(name, location, arguments.optional("metadata_file", String.class), context);
                registrationCheck.check(name, format, located, context);
                Cancellation.check();
                return new TableEntry.Located(format.name(), located);
            }));
        } catch (StorageRefusedException e) {
            throw new StorageRefusedException(
                    "Cannot register table %s, since its storage allows no listing. Grant that, or register it with the catalog's own tools. (%s)"
                            .formatted(name, e.getMessage()));
        } catch (RuntimeException e) {
            throw TableErrors.naming("register", name, e);
        }
    }

    /** Tables record locations without escapes, so a URI is decoded only if nothing lies where it points as written. */
    private static Location resolve(Location location, Storage storage) {
        if (location.scheme().isEmpty() || storage.stat(location).isPresent()) {
            return location;
        }
        try {
            URI uri = new URI(location.toString());
            return Location.of(uri.getScheme() + ":" + uri.getSchemeSpecificPart());
        } catch (URISyntaxException e) {
            return location;
        }
    }

    private TableFormat recognise(Location location, QueryContext context) {
        List<TableFormat> found = formats.all().stream()
                .filter(format -> format.isAt(location, context))
                .toList();
        if (found.isEmpty()) {
            throw new PrestoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "There is no %s table at %s. Give a table's root or its metadata directory"
                            .formatted(names(formats.all(), " or "), location));
        }
        if (found.size() > 1) {
            throw new PrestoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "%s holds both %s metadata. Give the metadata directory of the format you want"
                            .formatted(location, names(found, " and ")));
        }
        return found.get(0);
    }

    private static String names(List<TableFormat> formats, String separator) {
        return formats.stream().map(TableFormat::name).collect(Collectors.joining(separator));
    }
}
