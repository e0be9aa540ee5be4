package io.prestolakehouse.connector.compat;

/** {@code TABLESAMPLE SYSTEM} drops a scan's splits at random. Presto shows a connector neither the clause nor its node. */
public final class SplitSampling {
    private static final String SAMPLER = "com.facebook.presto.split.SampledSplitSource";

    private SplitSampling() {}

    /** For {@code getSplits}, which Presto calls lazily, from within the sources that wrap the connector's. */
    public static boolean appliesToCaller() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().equals(SAMPLER)));
    }
}
