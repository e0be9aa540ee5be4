package io.prestolakehouse.sandbox.engine;

import com.facebook.drift.server.DriftServer;
import com.facebook.drift.transport.netty.server.DriftNettyServerTransport;
import com.google.inject.Binder;
import com.google.inject.MembersInjector;
import com.google.inject.Module;
import com.google.inject.TypeLiteral;
import com.google.inject.matcher.Matchers;
import com.google.inject.spi.TypeEncounter;
import com.google.inject.spi.TypeListener;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;

/**
 * Binds Presto's Thrift server to the loopback address. It cannot be turned off and has no setting for its address, so
 * the address is replaced on its way to the socket.
 */
public final class LoopbackThriftModule implements Module, TypeListener {
    @Override
    public void configure(Binder binder) {
        binder.bindListener(Matchers.only(TypeLiteral.get(DriftServer.class)), this);
    }

    @Override
    public <I> void hear(TypeLiteral<I> type, TypeEncounter<I> encounter) {
        // Members are injected before the life cycle starts the server.
        MembersInjector<I> injector =
                server -> bootstrapOf((DriftServer) server).handler(new BindToLoopback());
        encounter.register(injector);
    }

    private static ServerBootstrap bootstrapOf(DriftServer server) {
        try {
            Field field = DriftNettyServerTransport.class.getDeclaredField("bootstrap");
            field.setAccessible(true);
            return (ServerBootstrap) field.get(server.getServerTransport());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot keep the Thrift server off the network", e);
        }
    }

    private static final class BindToLoopback extends ChannelOutboundHandlerAdapter {
        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The caller holds the promise.
        public void bind(ChannelHandlerContext context, SocketAddress address, ChannelPromise promise) {
            int port = ((InetSocketAddress) address).getPort();
            context.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), promise);
        }
    }
}
