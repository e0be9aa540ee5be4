package io.prestolakehouse.hudi.indexing;

import java.util.List;
import java.util.Map;

/** The arguments of {@code create_index}, as the user gave them. */
public record IndexRequest(String name, String type, List<String> columns, Map<String, String> options) {}
