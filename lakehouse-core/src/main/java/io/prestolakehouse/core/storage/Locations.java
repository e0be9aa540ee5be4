package io.prestolakehouse.core.storage;

/** Works on locations as text, without decoding them. */
public final class Locations {
    private Locations() {}

    public static String child(String directory, String name) {
        String parent = withoutClosingSlash(directory);
        return parent.endsWith("/") ? parent + name : parent + "/" + name;
    }

    public static String name(String location) {
        String trimmed = withoutClosingSlash(location);
        return trimmed.substring(trimmed.lastIndexOf('/') + 1);
    }

    /** The empty string for a location of one segment. */
    public static String parent(String location) {
        String trimmed = withoutClosingSlash(location);
        return withoutClosingSlash(trimmed.substring(0, trimmed.lastIndexOf('/') + 1));
    }

    /** A root keeps its slashes. */
    public static String withoutClosingSlash(String location) {
        int end = location.length();
        while (end > 0 && location.charAt(end - 1) == '/') {
            end--;
        }
        return end == 0 || location.substring(0, end).equals("file:") ? location : location.substring(0, end);
    }
}
