package bea.jolt;

public interface Session {}
