package io.prestolakehouse.sandbox.client;

/** A column of a result. The type is spelled as in SQL, such as {@code array(varchar)}. */
public record Column(String name, String type) {}
