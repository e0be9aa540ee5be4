package io.prestolakehouse.hudi.merge;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import java.util.List;
import java.util.Optional;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieRecordMerger;
import org.jspecify.annotations.Nullable;

/**
 * Finds a user's own record merger in the plugin's directory. A table records only the id of its strategy.
 *
 * @param classNames those that the catalog names
 */
public record UserMergers(List<String> classNames) {
    public static final String PROPERTY = "lakehouse.hudi.record-mergers";

    /** Fails at once if a class cannot serve. */
    public UserMergers {
        classNames.forEach(UserMergers::create);
    }

    /** A new merger, since it may keep state. */
    Optional<HoodieRecordMerger> forStrategy(String strategy) {
        return classNames.stream()
                .map(UserMergers::create)
                .filter(merger -> strategy.equals(merger.getMergingStrategy()))
                .findFirst();
    }

    private static HoodieRecordMerger create(String className) {
        HoodieRecordMerger merger;
        try {
            merger = Class.forName(className, false, UserMergers.class.getClassLoader())
                    .asSubclass(HoodieRecordMerger.class)
                    .getConstructor()
                    .newInstance();
        } catch (ClassNotFoundException e) {
            throw invalid(className, "is not in the plugin's directory. Put its jar there on every node", e);
        } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
            throw invalid(
                    className,
                    "is no HoodieRecordMerger with a public constructor that works without arguments: " + e,
                    e);
        }
        if (merger.getRecordType() != HoodieRecord.HoodieRecordType.AVRO) {
            throw invalid(
                    className,
                    "merges %s records, and only AVRO ones are read here".formatted(merger.getRecordType()),
                    null);
        }
        return merger;
    }

    private static PrestoException invalid(String className, String problem, @Nullable Throwable cause) {
        return new PrestoException(
                StandardErrorCode.CONFIGURATION_INVALID,
                "%s names %s, which %s".formatted(PROPERTY, className, problem),
                cause);
    }
}
