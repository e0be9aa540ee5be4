package io.prestolakehouse.sandbox.launcher;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;

/** What a node's JVM is tuned for. */
public enum JvmProfile {
    /** For a few small queries: without the optimising compiler, which competes with start-up for the processors. */
    QUICK_START,
    FULL_SPEED;

    private static final ImmutableList<String> OPENED_PACKAGES = ImmutableList.of(
            "java.io",
            "java.lang",
            "java.lang.ref",
            "java.lang.reflect",
            "java.net",
            "java.nio",
            "java.security",
            "java.util",
            "java.util.concurrent");

    /** The flags of one of {@code nodes} JVMs. The user's {@code LAKEHOUSE_JAVA_OPTS} come last, and so win. */
    public List<String> flags(int nodes) {
        List<String> flags = new ArrayList<>();
        OPENED_PACKAGES.forEach(name -> flags.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        flags.addAll(List.of(
                "-Djdk.attach.allowAttachSelf=true",
                "-Dfile.encoding=UTF-8",
                "-XX:MaxRAMPercentage=" + Math.max(10, 50 / nodes),
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseParallelGC",
                // Each time class metadata outgrows this size, the whole heap is collected.
                "-XX:MetaspaceSize=256m"));
        if (this == QUICK_START) {
            flags.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=240m"));
        }
        Splitter.onPattern("\\s+")
                .omitEmptyStrings()
                .split(System.getenv().getOrDefault("LAKEHOUSE_JAVA_OPTS", ""))
                .forEach(flags::add);
        return flags;
    }
}
