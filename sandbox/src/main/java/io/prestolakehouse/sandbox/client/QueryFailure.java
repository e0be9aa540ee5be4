package io.prestolakehouse.sandbox.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;

/** A statement that Presto failed. The message is Presto's alone; the cause carries the SQL and the server's stack. */
public final class QueryFailure extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int FRAMES_PER_CAUSE = 15;

    private final String errorName;

    QueryFailure(String errorName, String message, String sql, JsonNode failureInfo) {
        super(message, new Exception(errorName + " in: " + sql + stackOnServer(failureInfo)));
        this.errorName = errorName;
    }

    /** The name of the error code, such as {@code NOT_SUPPORTED}. */
    public String errorName() {
        return errorName;
    }

    private static String stackOnServer(JsonNode failureInfo) {
        StringBuilder text = new StringBuilder();
        for (JsonNode cause = failureInfo; cause.isObject(); cause = cause.path("cause")) {
            text.append("\nOn the server: ")
                    .append(cause.path("type").asText())
                    .append(": ")
                    .append(cause.path("message").asText());
            Streams.stream(cause.path("stack"))
                    .limit(FRAMES_PER_CAUSE)
                    .forEach(frame -> text.append("\n    ").append(frame.asText()));
        }
        return text.toString();
    }
}
