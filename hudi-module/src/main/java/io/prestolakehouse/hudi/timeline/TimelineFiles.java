package io.prestolakehouse.hudi.timeline;

import java.util.regex.Pattern;

/** Tells the files of a timeline that are never written again. */
public final class TimelineFiles {
    private static final Pattern COMPLETED =
            Pattern.compile("(?s).*/\\.hoodie/(?:[^/]+/)?\\d+(?:_\\d+)?\\.(?!inflight$)[a-z]+");

    private TimelineFiles() {}

    public static boolean isCompleted(String location) {
        return COMPLETED.matcher(location).matches();
    }
}
