package io.prestolakehouse.sandbox.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A node's log, read for the reason why the node has exited. */
record ServerLog(List<String> lines) {
    /** Time, level, thread, logger and message. */
    private static final Pattern ENTRY = Pattern.compile("\\d{4}-[^\t]+\t(\\w+)\t[^\t]*\t([^\t]*)\t(.*)");

    private static final Pattern NUMBERED_ERROR = Pattern.compile("\\d+\\) (?:\\[Guice/\\w+]: )?(.*)");
    private static final Pattern LOADING_CATALOG =
            Pattern.compile("-- Loading catalog properties .*/(\\w+)\\.properties --");
    private static final String CAUSED_BY = "Caused by: ";

    static ServerLog read(Path file) {
        try {
            return new ServerLog(
                    new String(Files.readAllBytes(file), UTF_8).lines().toList());
        } catch (IOException e) {
            return new ServerLog(List.of());
        }
    }

    /** Empty if the log does not say. Errors that a running node logged are its queries', and not why it exited. */
    Optional<String> failure(boolean hadStarted) {
        Optional<String> outOfMemory = lines.stream()
                .filter(line -> line.startsWith("Terminating due to"))
                .findFirst();
        return hadStarted ? outOfMemory : outOfMemory.or(this::startUpError).or(this::messageOfJvm);
    }

    private Optional<String> startUpError() {
        String subject = "";
        for (int index = 0; index < lines.size(); index++) {
            Matcher entry = ENTRY.matcher(lines.get(index));
            if (!entry.matches()) {
                continue;
            }
            String message = entry.group(3);
            Matcher catalog = LOADING_CATALOG.matcher(message);
            if (catalog.matches()) {
                subject = "catalog " + catalog.group(1) + ": ";
            } else if (message.startsWith("-- Added catalog")) {
                subject = "";
            } else if (entry.group(1).equals("ERROR") && entry.group(2).endsWith(".PrestoServer")) {
                return Optional.of(subject + summary(message, lines.subList(index + 1, lines.size())));
            }
        }
        return Optional.empty();
    }

    /** Guice numbers its errors below a heading; any other exception is best told by its message and root cause. */
    private static String summary(String message, List<String> following) {
        List<String> details = following.stream()
                .takeWhile(line -> !ENTRY.matcher(line).matches())
                .toList();
        List<String> errors = details.stream()
                .map(NUMBERED_ERROR::matcher)
                .filter(Matcher::matches)
                .map(error -> error.group(1))
                .distinct()
                .limit(3)
                .toList();
        String summary = errors.isEmpty() ? message : String.join("; ", errors);
        return Streams.findLast(details.stream().filter(line -> line.startsWith(CAUSED_BY)))
                .map(line -> line.replaceFirst(CAUSED_BY + "([\\w.$]+: )?", ""))
                .filter(cause -> !summary.contains(cause) && !cause.endsWith(":"))
                .map(cause -> summary + ": " + cause)
                .orElse(summary);
    }

    /** What the JVM, or Presto's check of it, printed before logging began. */
    private Optional<String> messageOfJvm() {
        if (lines.stream().anyMatch(line -> line.contains("\tBootstrap\t"))) {
            return Optional.empty();
        }
        return lines.stream()
                .filter(line -> !line.isBlank()
                        && !line.startsWith("WARNING")
                        && !line.startsWith("Picked up")
                        && !ENTRY.matcher(line).matches())
                .findFirst();
    }
}
