package io.prestolakehouse.connector.plan;

import com.facebook.presto.common.predicate.Domain;
import com.facebook.presto.common.predicate.Range;
import com.facebook.presto.common.predicate.ValueSet;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.common.type.VarcharType;
import com.facebook.presto.spi.relation.CallExpression;
import com.facebook.presto.spi.relation.ConstantExpression;
import com.facebook.presto.spi.relation.RowExpression;
import com.google.common.base.Utf8;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The strings that start as a condition says. Each method is empty where it cannot tell. */
record PrefixRanges(BuiltIns builtIns) {
    /** The strings that a LIKE can match. */
    Optional<Domain> ofLike(CallExpression like) {
        return literalParts(like).stream()
                .findFirst()
                .flatMap(prefix -> startingWith(like.getArguments().get(0).getType(), prefix))
                .map(range -> Domain.create(ValueSet.ofRanges(range), false));
    }

    /** What a LIKE's pattern has before, between and after its wildcards. */
    List<String> literalParts(CallExpression like) {
        if (!(like.getArguments().get(0).getType() instanceof VarcharType
                && like.getArguments().size() == 2
                && like.getArguments().get(1) instanceof CallExpression pattern
                && (builtIns.isCast(pattern)
                        || builtIns.resolution().isLikePatternFunction(pattern.getFunctionHandle())))) {
            return List.of();
        }
        List<RowExpression> arguments = pattern.getArguments();
        Optional<String> escape = arguments.size() == 1 ? Optional.of("") : text(arguments.get(1));
        return escape.filter(character -> character.length() <= 1)
                .flatMap(character -> text(arguments.get(0)).map(text -> literalParts(text, character)))
                .orElse(List.of());
    }

    /** The strings whose {@code substr(string, 1, n)} is in the domain. Presto turns a plain {@code LIKE 'a%'} into that. */
    Optional<Domain> ofSubstring(CallExpression call, Domain domain) {
        if (!(call.getArguments().size() == 3
                && call.getArguments().get(0).getType() instanceof VarcharType type
                && builtIns.is(call, "substr")
                && call.getArguments().get(1) instanceof ConstantExpression start
                && Objects.equals(start.getValue(), 1L)
                && !domain.isNullAllowed())) {
            return Optional.empty();
        }
        List<Range> ranges = new ArrayList<>();
        for (Range wanted : domain.getValues().getRanges().getOrderedRanges()) {
            Optional<Range> range = wanted.isSingleValue()
                    ? text((Slice) wanted.getSingleValue()).flatMap(prefix -> startingWith(type, prefix))
                    : Optional.empty();
            if (range.isEmpty()) {
                return Optional.empty();
            }
            ranges.add(range.get());
        }
        return Optional.of(Domain.create(ValueSet.copyOfRanges(type, ranges), false));
    }

    private static List<String> literalParts(String pattern, String escape) {
        List<String> parts = new ArrayList<>();
        StringBuilder part = new StringBuilder();
        boolean escaped = false;
        for (int index = 0; index < pattern.length(); index++) {
            char character = pattern.charAt(index);
            if (!escaped && escape.indexOf(character) >= 0) {
                escaped = true;
            } else if (!escaped && (character == '%' || character == '_')) {
                parts.add(part.toString());
                part.setLength(0);
            } else {
                part.append(character);
                escaped = false;
            }
        }
        parts.add(part.toString());
        return parts;
    }

    /** UTF-8 sorts as code points do, so the range ends at the prefix with its last code point raised. */
    private static Optional<Range> startingWith(Type type, String prefix) {
        if (prefix.isEmpty()) {
            return Optional.empty();
        }
        Slice low = Slices.utf8Slice(prefix);
        int[] points = prefix.codePoints().toArray();
        for (int last = points.length - 1; last >= 0; last--) {
            if (points[last] < Character.MAX_CODE_POINT) {
                points[last] =
                        points[last] + 1 == Character.MIN_SURROGATE ? Character.MAX_SURROGATE + 1 : points[last] + 1;
                return Optional.of(
                        Range.range(type, low, true, Slices.utf8Slice(new String(points, 0, last + 1)), false));
            }
        }
        return Optional.of(Range.greaterThanOrEqual(type, low));
    }

    static Optional<String> text(RowExpression expression) {
        return expression instanceof ConstantExpression constant && constant.getValue() instanceof Slice bytes
                ? text(bytes)
                : Optional.empty();
    }

    static Optional<String> text(Slice bytes) {
        return Utf8.isWellFormed(bytes.getBytes()) ? Optional.of(bytes.toStringUtf8()) : Optional.empty();
    }
}
