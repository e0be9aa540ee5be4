package io.prestolakehouse.hudi.io;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.prestolakehouse.spi.LakehouseErrorCode.LAKEHOUSE_UNREADABLE_TABLE;

import com.facebook.presto.spi.ErrorCodeSupplier;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import io.prestolakehouse.hudi.compat.HFileIoFactory;
import io.prestolakehouse.hudi.compat.TrustedAvroClasses;
import io.prestolakehouse.spi.LakehouseErrorCode;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import io.prestolakehouse.spi.storage.StorageInput;
import java.lang.ref.Reference;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.config.HoodieStorageConfig;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.apache.hudi.storage.hadoop.HoodieHadoopStorage;

/**
 * One table's directory in a query's {@link Storage}, shown to Hudi's libraries as {@code lakehouse://<name>/table}.
 * They can change it only if it is {@link #writable}. It acts for that query's user, so nothing that serves other
 * queries may keep it, or a meta client that was made from it.
 *
 * <p>No name is used twice, which keeps queries apart in the caches that Hudi keys by path. Paths that this class takes
 * as text are relative to the table's root.
 */
public final class HudiTableStorage {
    public static final String META_DIRECTORY = ".hoodie";

    static final String SCHEME = "lakehouse";

    private static final String ROOT = "/table";

    private static final Counter DATA_LIST_REQUESTS = Counter.of("hudiDataListRequests");

    static {
        TrustedAvroClasses.addHudiModel();
    }

    private final boolean writable;
    private final StoragePath base;
    private final SchemaTableName table;
    private final Location root;
    private final QueryContext context;
    private final Function<QueryContext, Storage> storages;
    private final Storage storage;
    private final Supplier<HoodieStorage> hudiStorage = Suppliers.memoize(this::newHudiStorage);

    private HudiTableStorage(
            boolean writable,
            StoragePath base,
            SchemaTableName table,
            Location root,
            QueryContext context,
            Function<QueryContext, Storage> storages) {
        this.writable = writable;
        this.base = base;
        this.table = table;
        this.root = root;
        this.context = context;
        this.storages = storages;
        this.storage = new ExplainedRefusals(storages.apply(context));
    }

    /**
     * Hudi can use it for as long as it is referred to.
     *
     * @param storages gives the storage to read through for this context, and for each {@linkplain #forScan scan's}
     */
    public static HudiTableStorage of(
            SchemaTableName table, Location root, QueryContext context, Function<QueryContext, Storage> storages) {
        StoragePath base = new StoragePath(SCHEME + "://" + TableStorageRegistry.newName() + ROOT);
        return new HudiTableStorage(false, base, table, root, context, storages);
    }

    /** Hudi sees the table under its real name, because it writes whole paths into plans that another engine may finish. */
    public static HudiTableStorage writable(
            SchemaTableName table, Location root, QueryContext context, Storage storage) {
        // Hudi's writers know every scheme of ours but s3n.
        String name = root.toString().replaceFirst("(?i)^s3n:", "s3a:");
        StoragePath base = new StoragePath(name.startsWith("/") ? "file:" + name : name);
        return new HudiTableStorage(true, base, table, root, context, any -> storage);
    }

    /** The same paths for the same user, with the requests counted on a scan's context. */
    public HudiTableStorage forScan(QueryContext scan) {
        return new HudiTableStorage(writable, base, table, root, scan.asUserOf(context), storages);
    }

    /** The path of a file in a directory, which may be the root. */
    public static String child(String directory, String name) {
        return directory.isEmpty() ? name : directory + "/" + name;
    }

    public SchemaTableName table() {
        return table;
    }

    public Storage storage() {
        return storage;
    }

    public HoodieStorage hudiStorage() {
        return hudiStorage.get();
    }

    /** What Hudi calls the file. */
    public StoragePath path(String relativePath) {
        return new StoragePath(base + "/" + relativePath);
    }

    /** What storage and users call the file. */
    public Location location(String relativePath) {
        return relativePath.isEmpty() ? root : root.child(relativePath);
    }

    /** The location of what Hudi calls {@code path}. */
    public Location location(StoragePath path) {
        return location(relative(path.toUri()).orElseThrow());
    }

    /** Empty for what lies outside the table. */
    Optional<String> relative(URI file) {
        String absolute = file.normalize().getPath();
        String own = base.toUri().getPath();
        if (absolute.equals(own)) {
            return Optional.of("");
        }
        String prefix = own.endsWith("/") ? own : own + "/";
        return absolute.startsWith(prefix) ? Optional.of(absolute.substring(prefix.length())) : Optional.empty();
    }

    /** The directory of a file whose location {@link #location(String)} gave. */
    public String directoryOf(Location location) {
        String relativePath =
                location.toString().substring(root.child("").toString().length());
        return relativePath.substring(0, Math.max(0, relativePath.lastIndexOf('/')));
    }

    public Optional<StorageEntry> stat(String relativePath) {
        return storage.stat(location(relativePath));
    }

    public List<StorageEntry> list(String relativePath) {
        if (!(relativePath + "/").startsWith(META_DIRECTORY + "/")) {
            context.count(DATA_LIST_REQUESTS, 1);
        }
        return storage.list(location(relativePath));
    }

    /** Hudi's cleaner does not tell the sizes of the data files and logs that it deletes. */
    void noteDeleted(String relativePath, long bytes) {
        if (!relativePath.startsWith(META_DIRECTORY + "/")) {
            UpkeepResult.Tally.DELETED.count(context, 1, bytes);
        }
    }

    StorageInput open(String relativePath) {
        return storage.open(location(relativePath));
    }

    /** Runs code that uses Hudi's libraries, and turns what they throw into an error that names the table. */
    public <T> T call(Callable<T> work) {
        return call("", work);
    }

    /** The same, with what is being read standing before the cause in the error. */
    public <T> T call(String subject, Callable<T> work) {
        try {
            return work.call();
        } catch (PrestoException e) {
            throw e;
        } catch (Exception e) {
            throw translate(subject, e);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    public PrestoException failure(ErrorCodeSupplier code, String reason) {
        return new PrestoException(code, message(reason));
    }

    public PrestoException unsupported(String reason) {
        return failure(NOT_SUPPORTED, reason);
    }

    /** Refuses a change to a table that has a feature which the change would leave wrong. */
    public PrestoException cannotMaintain(String reason) {
        return unsupported(reason + ", which this connector cannot maintain. Change it with another engine");
    }

    /** Another writer has ruled the change out. */
    public PrestoException conflict(String reason) {
        return failure(
                LakehouseErrorCode.LAKEHOUSE_COMMIT_CONFLICT,
                reason + ". Nothing was changed; run the statement again");
    }

    private PrestoException translate(String subject, Exception failure) {
        List<Throwable> causes = Throwables.getCausalChain(failure);
        for (Throwable cause : causes) {
            if (cause instanceof PrestoException known) {
                return new PrestoException(known::getErrorCode, message(subject + known.getMessage()), failure);
            }
        }
        String reasons = causes.stream()
                .map(cause -> Objects.requireNonNullElse(
                        cause.getMessage(), cause.getClass().getSimpleName()))
                .distinct()
                .collect(Collectors.joining(": "))
                .replace(path("").toString(), root.toString());
        return new PrestoException(
                writable ? LakehouseErrorCode.LAKEHOUSE_WRITE_FAILED : LAKEHOUSE_UNREADABLE_TABLE,
                message(subject + reasons),
                failure);
    }

    private String message(String reason) {
        return "Cannot %s Hudi table %s at %s: %s".formatted(writable ? "change" : "read", table, root, reason);
    }

    private HoodieStorage newHudiStorage() {
        Configuration configuration = new Configuration(false);
        configuration.setClassLoader(HudiTableStorage.class.getClassLoader());
        TableStorageRegistry.register(this, configuration);
        configuration.set(HoodieStorageConfig.HOODIE_IO_FACTORY_CLASS.key(), HFileIoFactory.class.getName());
        String scheme = base.toUri().getScheme();
        configuration.setBoolean("fs.hoodie-" + scheme + ".impl.disable.cache", true);
        configuration.set(
                "fs." + scheme + ".impl", (writable ? WritableFileSystem.class : TableFileSystem.class).getName());
        configuration.setBoolean("fs." + scheme + ".impl.disable.cache", true);
        configuration.setBoolean("fs.inlinefs.impl.disable.cache", true);
        configuration.setBoolean("parquet.hadoop.vectored.io.enabled", false);
        return new HoodieHadoopStorage(path(""), new HadoopStorageConfiguration(configuration));
    }
}
